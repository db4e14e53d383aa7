// What every page shares: menus that close, and pages that wait for a job.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
document.querySelector("[data-reload-when-done]")?.addEventListener("job-done", () => location.reload());
