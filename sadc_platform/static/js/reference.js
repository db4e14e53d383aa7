// Mend what Swagger UI leaves out for keyboards and screen readers.

const root = document.querySelector("#swagger-ui");

new MutationObserver(() => {
  for (const link of root.querySelectorAll("button a[href]")) link.removeAttribute("href");
  for (const block of root.querySelectorAll("pre.microlight:not([tabindex])")) block.tabIndex = 0;
  for (const field of root.querySelectorAll(":is(select, textarea, input[type=file]):not([aria-label])")) {
    field.setAttribute("aria-label", field.closest("[data-param-name]")?.dataset.paramName ?? "Request body");
  }
}).observe(root, { childList: true, subtree: true });
