// The selected clip on its match's timeline, and the form under it.

import { formatTime } from "../format.js";
import { occurrenceLane } from "../labelling/lane.js";
import { fillSpans, rulerLane, waveLane } from "../player/lanes.js";
import { connectTimeline } from "../player/timeline.js";
import { find } from "../player/transport.js";

const SHORTEST_SECONDS = 0.5;
const SNAP_WITHIN_SECONDS = 6;
const STEP_SECONDS = 0.5;
const MARGIN_SECONDS = 15;

const precisely = (seconds) => `${formatTime(seconds + 0.05)}.${Math.floor((seconds + 0.05) * 10) % 10}`;

/** Returns the keys that set an edge to the playhead. */
export function connectTrimming({ draft, player, view }) {
  const form = find("clip");
  const match = () => draft.matches[draft.selected.match];
  let shownId;

  /** Only a start needs a keyframe. `side` keeps a step going the way that it was asked to. */
  function snapped(edge, seconds, side) {
    const { start, end } = draft.selected;
    const usable = edge === "start" && find("snap").checked ? match().keyframes ?? [] : [];
    const near = usable.filter((at) => Math.abs(at - seconds) <= SNAP_WITHIN_SECONDS && at <= end - SHORTEST_SECONDS && (!side || side * (at - start) > 0.01));
    return near.sort((one, other) => Math.abs(one - seconds) - Math.abs(other - seconds))[0] ?? seconds;
  }

  function moveEdge(edge, seconds, { side, gesture } = {}) {
    const clip = draft.selected;
    if (!clip) return;
    const [low, high] = edge === "start" ? [0, clip.end - SHORTEST_SECONDS] : [clip.start + SHORTEST_SECONDS, match().duration];
    const at = Math.max(Math.min(snapped(edge, seconds, side), high), low);
    draft.changeClip({ ...clip, [edge]: at }, gesture);
    if (!player.isPlaying) player.seek(at);
  }

  function slide(clip, time) {
    const length = clip.end - clip.start;
    const wanted = Math.min(Math.max(clip.start + time - clip.time, 0), match().duration - length);
    const near = find("snap").checked ? (match().keyframes ?? []).findLast((at) => at <= wanted && wanted - at <= SNAP_WITHIN_SECONDS) : undefined;
    const start = near ?? wanted;
    draft.changeClip({ ...clip, start, end: start + length, time: clip.time + start - clip.start }, "drag");
    if (!player.isPlaying) player.seek(start);
  }

  const editing = {
    preview: (clip, part, seconds) => (part === "time" ? slide(clip, seconds) : moveEdge(part, seconds, { gesture: "drag" })),
    commit: () => (draft.gesture = null),
  };
  const keyframeLane = {
    height: 6,
    draw(scene) {
      const shown = (match().keyframes ?? []).filter((at) => view.holds(at));
      if (shown.length < scene.width / 6) fillSpans(scene, shown.map((at) => [at, at]), scene.colour("muted"), 0.6);
    },
  };
  function lanes() {
    if (!draft.selected) return [];
    const items = draft.clips.filter((clip) => clip.match === draft.selected.match).map((clip) => ({ ...clip, kind: clip.caption || clip.label || "Clip" }));
    const isLit = ({ id }) => id === draft.selectedId;
    return [rulerLane, occurrenceLane({ height: 30, items, isLit, editing, onSelect: ({ id }) => draft.select(id) }), keyframeLane, waveLane];
  }
  connectTimeline(find("timeline"), { player, view, lanes, sources: [draft] });

  for (const button of form.querySelectorAll("[data-edge]")) {
    const { edge, by } = button.dataset;
    const side = Number(by ?? 0);
    button.addEventListener("click", () => moveEdge(edge, side ? draft.selected[edge] + side * STEP_SECONDS : player.time, { side }));
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("input") && target.blur());
  form.addEventListener("input", ({ target: { name, value, valueAsNumber } }) => {
    if (name) draft.changeClip({ ...draft.selected, [name]: name === "focus" ? valueAsNumber : value }, `${name} ${draft.selectedId}`);
  });

  function show() {
    const clip = draft.selected;
    find("trimming").hidden = !clip;
    find("source").textContent = clip ? `in ${match().title}` : "";
    if (!clip) return;
    if (clip.id !== shownId) {
      view.last = match().duration;
      view.show(clip.start - MARGIN_SECONDS, clip.end - clip.start + 2 * MARGIN_SECONDS);
      find("timeline").setAttribute("aria-valuemax", Math.floor(view.last));
      draft.keyframes(clip.match).then(() => view.dispatchEvent(new Event("change")));
    }
    shownId = clip.id;
    for (const name of ["caption", "focus"]) if (form[name].value !== String(clip[name])) form[name].value = clip[name];
    for (const label of form.querySelectorAll("[data-edge] b")) label.textContent = precisely(clip[label.parentElement.dataset.edge]);
    find("framing").hidden = !draft.state.settings.vertical;
  }
  draft.addEventListener("change", show);
  show();
  return { "[": () => moveEdge("start", player.time), "]": () => moveEdge("end", player.time) };
}
