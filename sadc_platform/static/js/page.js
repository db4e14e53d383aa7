// The small behaviours that every page shares.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
document.querySelector("[data-reload-when-done]")?.addEventListener("job-done", () => location.reload());

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
  const { largest, tooLarge } = target.dataset;
  if (largest) target.setCustomValidity(target.files[0]?.size > Number(largest) ? tooLarge : "");
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  target.previousElementSibling.select();
  // The clipboard API is missing over plain HTTP.
  if (document.execCommand("copy")) target.textContent = "Copied";
});

for (const tabs of document.querySelectorAll(".tabs")) {
  const current = tabs.querySelector("[aria-current]");
  if (current) tabs.scrollLeft = current.offsetLeft + (current.offsetWidth - tabs.clientWidth) / 2;
  const showMore = () => tabs.classList.toggle("has-more", tabs.scrollLeft + tabs.clientWidth < tabs.scrollWidth - 4);
  tabs.addEventListener("scroll", showMore);
  new ResizeObserver(showMore).observe(tabs);
}

// A form that redraws itself on each change drops any answer that a later change has overtaken. Aborting the request
// would do the same, but htmx logs that as an error.
for (const [type, isOvertaken] of [["change", true], ["htmx:beforeRequest", false]]) {
  const note = ({ target }) => target.closest("[data-latest-only]")?.toggleAttribute("data-overtaken", isOvertaken);
  document.addEventListener(type, note, { capture: true });
}
document.addEventListener("htmx:beforeSwap", (event) => event.target.matches("[data-overtaken]") && event.preventDefault());
