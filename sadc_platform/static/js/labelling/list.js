// The list of marks or events beside the player.

import { formatTime } from "../format.js";
import { scrollWithin, showStage } from "../player/scrolling.js";
import { pageData } from "../player/stage.js";

const describe = ({ side, player, tags = [], note }) => [side, player, ...tags, note].filter(Boolean).join(" · ");
let scrolledTo;

export const inTimeOrder = (items) => [...items].sort((one, other) => one.time - other.time);

export function showOccurrences(items, { selected, onSelect, about = describe }) {
  const list = document.querySelector("#occurrences");
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  const rows = items.map((item) => {
    const row = document.querySelector("#occurrence-row").content.firstElementChild.cloneNode(true);
    const type = pageData.types[item.type];
    row.querySelector("circle").setAttribute("fill", type?.colour ?? "gray");
    for (const [part, text] of Object.entries({ time: formatTime(item.time), name: type?.name ?? "New type", about: about(item) })) {
      row.querySelector(`.${part}`).textContent = text;
    }
    row.firstElementChild.classList.toggle("is-disputed", Boolean(item.is_disputed));
    if (item.id === selected?.id) row.firstElementChild.setAttribute("aria-current", "true");
    row.firstElementChild.addEventListener("click", () => {
      onSelect(item);
      if (!document.querySelector("#editor")) showStage();
    });
    return row;
  });
  list.replaceChildren(...rows);
  // After a key press the focus must stay in the list; after a click it must not.
  if (document.documentElement.dataset.input === "keyboard") rows[focused]?.firstElementChild.focus({ preventScroll: true });
  if (selected?.id !== scrolledTo) scrollWithin(list, list.querySelector("[aria-current]")?.parentElement);
  scrolledTo = selected?.id;
  document.querySelector("#count").textContent = items.length;
  document.querySelector("#nothing-listed")?.toggleAttribute("hidden", items.length > 0);
}
