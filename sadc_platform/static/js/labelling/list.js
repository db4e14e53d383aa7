// The list of marks or events beside the player.

import { clockAt, formatTime } from "../format.js";
import { scrollWithin, showStage } from "../player/scrolling.js";
import { pageData } from "../player/stage.js";

const describe = ({ side, player, tags = [], note }) => [side, player, ...tags, note].filter(Boolean).join(" · ");
let scrolledTo;
// Rows are kept and updated, since one that is replaced between press and release loses its click.
let rowsById = new Map();

export const inTimeOrder = (items) => [...items].sort((one, other) => one.time - other.time);

export function showOccurrences(items, { selected, onSelect, about = describe, showsClock = false }) {
  const list = document.querySelector("#occurrences");
  const blank = document.querySelector("#occurrence-row").content.firstElementChild;
  rowsById = new Map(items.map(({ id }) => [id, rowsById.get(id) ?? blank.cloneNode(true)]));
  for (const item of items) {
    const button = rowsById.get(item.id).firstElementChild;
    const type = pageData.types[item.type];
    button.querySelector("circle").setAttribute("fill", type?.colour ?? "gray");
    for (const [part, text] of Object.entries({ time: (showsClock && clockAt(pageData.minutes, item.time)) || formatTime(item.time), name: type?.name ?? "New type", about: about(item) })) {
      const element = button.querySelector(`.${part}`);
      if (element.textContent !== text) element.textContent = text;
    }
    button.classList.toggle("is-disputed", Boolean(item.is_disputed));
    button.setAttribute("aria-current", item.id === selected?.id);
    button.onclick = () => {
      onSelect(item);
      if (!document.querySelector("#editor")) showStage();
    };
  }
  const rows = [...rowsById.values()];
  if (rows.length !== list.children.length || rows.some((row, index) => row !== list.children[index])) list.replaceChildren(...rows);
  if (selected?.id !== scrolledTo) scrollWithin(list, rowsById.get(selected?.id));
  scrolledTo = selected?.id;
  document.querySelector("#count").textContent = items.length;
  document.querySelector("#nothing-listed")?.toggleAttribute("hidden", items.length > 0);
}
