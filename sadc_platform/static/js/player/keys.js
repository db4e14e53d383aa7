/** Call `actions[key]` for key presses that no control has a use for. Ctrl or Command is written "ctrl+". */
export function listenForKeys(actions) {
  document.addEventListener("keydown", (event) => {
    // AltGr, which types brackets on many keyboards, arrives as Ctrl and Alt together.
    const isCommand = (event.ctrlKey && !event.altKey) || event.metaKey;
    const key = (isCommand ? "ctrl+" : "") + event.key.toLowerCase();
    const isBrowsers = event.altKey && key.startsWith("arrow");
    if (!actions[key] || isBrowsers || belongsToControl(event.target, key) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    actions[key](event);
  });
  // A control that was clicked must not keep the focus, or it would swallow Space and the letters.
  document.addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
  const { dataset } = document.documentElement;
  document.addEventListener("pointerdown", () => (dataset.input = "pointer"));
  document.addEventListener("keydown", () => (dataset.input = "keyboard"));
  document.addEventListener("change", ({ target }) => dataset.input === "pointer" && target.matches("select") && target.blur());
}

function belongsToControl(target, key) {
  if (target.matches('input[type="range"]')) return key.startsWith("arrow");
  if (target.matches('input[type="checkbox"]')) return key === " ";
  if (target.matches("input, select, video[controls]")) return true;
  return [" ", "enter"].includes(key) && target.matches("button, summary, a");
}
