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
  const question = event.target.dataset.confirm;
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

for (const current of document.querySelectorAll(".tabs [aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - current.parentElement.clientWidth / 2;
}
