// The clips in their order.

import { clockAt, formatTime } from "../format.js";
import { scrollWithin, showStage } from "../player/scrolling.js";
import { pageData } from "../player/stage.js";
import { find } from "../player/transport.js";

export function clipName({ label, time }, { minutes }) {
  const [kind, clock] = [label && label !== "Event" ? label : "Moment", clockAt(minutes, time)];
  return clock ? `${clock} ${kind}` : `${kind} at ${formatTime(time)}`;
}

export function connectClipList(draft, preview) {
  const list = find("clips");
  // Rows are kept, so that a button keeps the focus while its clip is moved along.
  let rows = new Map();
  let scrolledTo;

  function move(id, by) {
    const clips = [...draft.clips];
    const from = clips.findIndex((clip) => clip.id === id);
    clips.splice(from + by, 0, ...clips.splice(from, 1));
    draft.change({ clips });
  }

  function makeRow(id) {
    const row = find("clip-row").content.firstElementChild.cloneNode(true);
    row.querySelector(".line").onclick = () => {
      preview.playClip(id);
      showStage();
    };
    for (const button of row.querySelectorAll("[data-move]")) button.onclick = () => move(id, Number(button.dataset.move));
    row.querySelector("[data-remove]").onclick = () => draft.change({ clips: draft.clips.filter((clip) => clip.id !== id) });
    return row;
  }

  function show() {
    const { clips, matches } = draft;
    const hasSeveralMatches = clips.some(({ match }) => match !== clips[0].match);
    rows = new Map(clips.map(({ id }) => [id, rows.get(id) ?? makeRow(id)]));
    clips.forEach((clip, index) => {
      const row = rows.get(clip.id);
      const about = [`${(clip.end - clip.start).toFixed(1)} s`, clip.caption && `“${clip.caption}”`, hasSeveralMatches && matches[clip.match].title];
      const texts = { ".rank": String(index + 1), b: clipName(clip, matches[clip.match]), ".hint": about.filter(Boolean).join(" · ") };
      for (const [part, text] of Object.entries(texts)) if (row.querySelector(part).textContent !== text) row.querySelector(part).textContent = text;
      const [line, earlier, later, remove] = row.children;
      line.setAttribute("aria-current", clip.id === draft.selectedId);
      Object.assign(earlier, { ariaLabel: `Move clip ${index + 1} earlier`, disabled: index === 0 });
      Object.assign(later, { ariaLabel: `Move clip ${index + 1} later`, disabled: index === clips.length - 1 });
      remove.ariaLabel = `Remove clip ${index + 1}`;
    });
    const ordered = [...rows.values()];
    if (ordered.length !== list.children.length || ordered.some((row, index) => row !== list.children[index])) {
      const focused = document.activeElement;
      const place = [...list.children].indexOf(focused.parentElement);
      list.replaceChildren(...ordered);
      const nearest = list.contains(focused) ? focused.parentElement : ordered[Math.min(place, ordered.length - 1)];
      if (place >= 0) (list.contains(focused) && !focused.disabled ? focused : nearest?.firstElementChild)?.focus();
    }
    if (scrolledTo !== draft.selectedId) scrollWithin(list, rows.get((scrolledTo = draft.selectedId)));
    const card = draft.state.settings.title_card.trim() && clips.length ? pageData.titleCardSeconds : 0;
    find("length").textContent = `${clips.length} · ${formatTime(clips.reduce((sum, { start, end }) => sum + end - start, card + 0.001))}`;
    find("no-clips").hidden = clips.length > 0;
  }
  draft.addEventListener("change", show);
  show();
}
