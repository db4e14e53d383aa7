// The chapter list under a finished reel.

const video = document.querySelector("video");
const chapters = [...document.querySelectorAll("[data-start]")];

for (const chapter of chapters) {
  chapter.addEventListener("click", () => {
    video.currentTime = Number(chapter.dataset.start);
    video.play().catch(() => {});
    video.scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}
video?.addEventListener("timeupdate", () => {
  const current = chapters.findLast(({ dataset }) => Number(dataset.start) <= video.currentTime + 0.01);
  for (const chapter of chapters) chapter.setAttribute("aria-current", chapter === current);
});
