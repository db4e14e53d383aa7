// A stretch, or a whole match, that is still being marked.

import { connectEditor, newItem, typeKeys, withTime } from "../labelling/editing.js";
import { occurrenceLane } from "../labelling/lane.js";
import { showOccurrences } from "../labelling/list.js";
import { send } from "../labelling/outbox.js";
import { pageData } from "../player/stage.js";
import { find } from "../player/transport.js";

export function connectMarking({ player, marks, watched }) {
  const { span, shareToWatch } = pageData;
  const editor = connectEditor({ player, span, selected: () => marks.selected, change: (mark) => marks.put(mark) });
  const changeSelected = (changes) => marks.selected && marks.put({ ...marks.selected, ...changes });
  const goTo = (mark) => {
    if (!mark) return;
    marks.select(mark);
    player.seek(mark.start);
  };
  const neighbour = (by) => () => goTo(marks.all[marks.all.indexOf(marks.selected) + by] ?? marks.all.at(by > 0 ? 0 : -1));

  function markNow(type) {
    watched.hold();
    marks.put(newItem(type, Math.min(Math.max(player.time, span[0]), span[1])));
    document.querySelector(`[data-type="${type}"]`).animate({ background: `${pageData.types[type].colour}99`, offset: 0 }, 600);
    navigator.vibrate?.(15);
  }
  for (const button of document.querySelectorAll("[data-type]")) button.addEventListener("click", () => markNow(button.dataset.type));

  const show = () => {
    showOccurrences(marks.all, { selected: marks.selected, onSelect: goTo });
    editor.show(marks.selected);
    find("delete").hidden = !marks.selected;
    find("undo").disabled = !marks.undoable.length;
    find("redo").disabled = !marks.redoable.length;
  };
  marks.addEventListener("change", show);
  show();

  const showIfDone = () => find("finish")?.lastElementChild.classList.toggle("primary", watched.share >= shareToWatch);
  watched.addEventListener("change", showIfDone);
  showIfDone();
  player.addEventListener("finish", () => find("finish")?.scrollIntoView({ block: "nearest", behavior: "smooth" }));
  for (const form of document.querySelectorAll("#finish, #skip")) {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      watched.hold();
      const isEarly = form.id === "finish" && watched.share < shareToWatch;
      if (!isEarly && (await send())) return form.submit();
      if (isEarly) player.playFrom(watched.firstGap ?? span[0]);
      find("finish-problem").hidden = false;
      find("finish-problem").textContent = isEarly
        ? "You have not seen all of this stretch, so the rest is playing now."
        : "Your marks have not reached the server yet. They are safe here; try again when you are back online.";
    });
  }

  const buttons = {
    undo: () => marks.undo(),
    redo: () => marks.redo(),
    delete: () => changeSelected({ deleted: true }),
    "next-gap": () => player.playFrom(watched.firstGap ?? span[0]),
  };
  const keys = {
    ...typeKeys((type, isShifted) => (isShifted && marks.selected ? changeSelected({ type }) : markNow(type))),
    ...editor.keys,
    "ctrl+z": ({ shiftKey }) => (shiftKey ? marks.redo() : marks.undo()),
    "ctrl+y": buttons.redo,
    delete: buttons.delete,
    backspace: buttons.delete,
    escape: () => marks.select(null),
    arrowup: neighbour(-1),
    arrowdown: neighbour(1),
  };
  const editing = {
    preview: (mark, part, seconds) => marks.preview(withTime(mark, part, seconds, span)),
    commit: () => marks.commitPreview(),
  };
  const lanes = () => {
    const [items, selectedId] = [marks.all, marks.selected?.id];
    const isLit = ({ id }) => id === selectedId;
    return [occurrenceLane({ height: 40, items, watched: watched.spans, isLit, onSelect: (mark) => marks.select(mark), editing })];
  };
  return { buttons, keys, lanes };
}
