// The timeline's behaviour: click to seek, drag to move, scroll or pinch to zoom.

import { formatTime } from "../format.js";
import { painter } from "./canvas.js";
import { drawTimeline, isOnMarks, placeMarks } from "./lanes.js";

const DRAG_FROM_PIXELS = 5;

export function connectTimeline(canvas, { player, moments, view, tiles, scores, whistles }) {
  const x = (seconds) => ((seconds - view.start) / view.span) * canvas.clientWidth;
  const seconds = (pixel) => view.start + (pixel / canvas.clientWidth) * view.span;
  const pointers = new Map();
  let hoverX = null;
  let isDragging = false;
  let lastTime = player.time;

  const repaint = painter(canvas, (context, width) => {
    const style = getComputedStyle(canvas);
    context.font = `11px ${style.fontFamily}`;
    context.textBaseline = "middle";
    drawTimeline({
      context, width, view, moments, scores, whistles, x, seconds, hoverX,
      time: player.time,
      tiles: tiles.covering(view.start, view.start + view.span, width),
      colour: (name) => style.getPropertyValue(`--${name}`),
    });
  });
  for (const source of [player, moments, view, tiles]) source.addEventListener("change", repaint);

  player.addEventListener("change", () => {
    // Follow the playhead, unless the user has gone to look somewhere else.
    if (!isDragging && (view.holds(lastTime) || Math.abs(player.time - lastTime) > 1)) view.reveal(player.time);
    lastTime = player.time;
    canvas.setAttribute("aria-valuenow", Math.floor(player.time));
    canvas.setAttribute("aria-valuetext", formatTime(player.time));
  });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.offsetX);
  });

  canvas.addEventListener("pointermove", ({ pointerId, pointerType, offsetX }) => {
    hoverX = pointerType === "mouse" ? offsetX : null;
    repaint();
    const from = pointers.get(pointerId);
    if (from === undefined || (!isDragging && Math.abs(offsetX - from) < DRAG_FROM_PIXELS)) return;
    isDragging = true;
    pointers.set(pointerId, offsetX);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other !== undefined) view.zoom((Math.abs(offsetX - other) + 20) / (Math.abs(from - other) + 20), seconds(other));
    else if (view.span < view.duration) view.move(seconds(from) - seconds(offsetX));
    else player.seek(seconds(offsetX));
  });

  canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    if (isDragging || !pointers.has(pointerId)) return;
    const marks = isOnMarks(offsetY) ? placeMarks(moments, x, canvas.clientWidth) : [];
    const mark = marks.find(({ left, right }) => left <= offsetX && offsetX <= right);
    if (mark) player.playMoment(mark.moment);
    else player.seek(seconds(offsetX));
  });

  canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
    pointers.delete(pointerId);
    isDragging &&= pointers.size > 0;
  });

  canvas.addEventListener("pointerleave", () => {
    hoverX = null;
    repaint();
  });

  canvas.addEventListener("wheel", (event) => {
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    // With nothing left to zoom out of, the wheel scrolls the page as usual.
    if (!isSideways && event.deltaY > 0 && view.span >= view.duration) return;
    event.preventDefault();
    if (isSideways) view.move(seconds(event.deltaX) - seconds(0));
    else view.zoom(2 ** (-event.deltaY / (event.ctrlKey ? 60 : 250)), seconds(event.offsetX));
  }, { passive: false });
}
