// Making and changing a mark or an event. Items are never changed in place, so the old one can serve an undo.

import { formatTime } from "../format.js";
import { pageData } from "../player/stage.js";

const { types, duration } = pageData;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// crypto.randomUUID is missing over plain HTTP.
function newId() {
  const hex = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export function newItem(type, time) {
  const { lead, lag } = types[type];
  const edges = { start: Math.max(time - lead, 0), end: Math.min(time + lag, duration) };
  return { id: newId(), type, time, ...edges, side: "", player: "", tags: [], note: "" };
}

/** Move an edge, which pushes the moment ahead of it, or move the moment with both edges. */
export function withTime(item, part, seconds, [first, last]) {
  if (part === "time") {
    const time = clamp(seconds, first, last);
    return { ...item, time, start: Math.max(item.start + time - item.time, 0), end: Math.min(item.end + time - item.time, duration) };
  }
  const start = part === "start" ? clamp(seconds, 0, Math.min(item.end, last)) : item.start;
  const end = part === "end" ? clamp(seconds, Math.max(item.start, first), duration) : item.end;
  return { ...item, start, end, time: clamp(item.time, start, end) };
}

/** Return an action for each type's key. It is told whether Shift was held. */
export function typeKeys(action) {
  const keyed = Object.entries(types).filter(([, type]) => type.key);
  return Object.fromEntries(keyed.map(([id, { key }]) => [key, (event) => event.repeat || action(id, event.shiftKey)]));
}

/** Connect the form for the selected item. Returns its `show(item)` and its keys. */
export function connectEditor({ player, span, selected, change }) {
  const form = document.querySelector("#editor");
  let shown;
  const setToPlayhead = (part) => () => selected() && change(withTime(selected(), part, player.time, span));
  for (const button of form.querySelectorAll("[data-edge]")) button.addEventListener("click", setToPlayhead(button.dataset.edge));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("keydown", ({ key, target }) => ["Enter", "Escape"].includes(key) && target.matches("input") && target.blur());
  form.addEventListener("change", ({ target: { name, value } }) => {
    const tags = () => value.split(",").map((tag) => tag.trim().slice(0, 200)).filter(Boolean).slice(0, 50);
    change({ ...shown, [name]: name === "tags" ? tags() : value.trim() });
  });

  function show(item) {
    // Text that is being typed belongs to the item that was shown, so it is handed in before another takes its place.
    if (item?.id !== shown?.id && form.contains(document.activeElement)) document.activeElement.blur();
    shown = item;
    form.hidden = !item;
    if (!item) return;
    for (const field of form.querySelectorAll("input, select")) {
      if (field !== document.activeElement) field.value = field.name === "tags" ? item.tags.join(", ") : item[field.name];
    }
    for (const button of form.querySelectorAll("[data-edge]")) button.lastElementChild.textContent = formatTime(item[button.dataset.edge]);
  }
  return { show, keys: { "[": setToPlayhead("start"), "\\": setToPlayhead("time"), "]": setToPlayhead("end") } };
}
