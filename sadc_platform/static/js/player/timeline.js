// Lanes on a canvas: click to seek, drag to move, scroll or pinch to zoom. A lane may grip the pointer instead.

import { formatTime } from "../format.js";
import { painter } from "./canvas.js";
import { tiles } from "./stage.js";

const DRAG_FROM_PIXELS = 4;
const GAP = 2;
const FOOT = 5;

/** `lanes()` is asked again whenever the player, the view or one of `sources` changes. */
export function connectTimeline(canvas, { player, view, lanes, sources }) {
  const x = (seconds) => ((seconds - view.start) / view.span) * canvas.clientWidth;
  const seconds = (pixel) => view.start + (pixel / canvas.clientWidth) * view.span;
  const pointers = new Map();
  let placed = [];
  let hoverX = null;
  let grip = null;
  let isDragging = false;
  let lastTime = player.time;

  const repaint = painter(canvas, (context, width) => {
    let bottom = 0;
    placed = lanes().filter(Boolean).map((lane) => ({ lane, top: (bottom += lane.height + GAP) - lane.height - GAP }));
    canvas.style.height = `${bottom + FOOT}px`;
    const style = getComputedStyle(canvas);
    context.font = `11px ${style.fontFamily}`;
    context.textBaseline = "middle";
    const scene = {
      context, width, view, x, seconds, bottom,
      tiles: tiles.covering(view.start, view.start + view.span, width),
      colour: (name) => style.getPropertyValue(`--${name}`),
    };
    for (const { lane, top } of placed) {
      for (const draw of [lane.draw, drawName]) {
        context.save();
        context.translate(0, top);
        draw({ ...scene, height: lane.height, name: lane.name });
        context.restore();
      }
    }
    drawCursors(scene, player.time, hoverX);
  });
  for (const source of [player, view, tiles, ...sources]) source.addEventListener("change", repaint);

  player.addEventListener("change", () => {
    // Follow the playhead, unless the user has gone to look somewhere else.
    if (!isDragging && (view.holds(lastTime) || Math.abs(player.time - lastTime) > 1)) view.reveal(player.time);
    lastTime = player.time;
    canvas.setAttribute("aria-valuenow", Math.floor(player.time));
    canvas.setAttribute("aria-valuetext", formatTime(player.time));
  });

  function gripAt({ offsetX, offsetY, pointerType }) {
    const { lane } = placed.findLast(({ top, lane }) => lane.height && top <= offsetY) ?? {};
    return lane?.grip?.({ x, seconds, width: canvas.clientWidth, reach: pointerType === "mouse" ? 6 : 14 }, offsetX);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.offsetX);
    grip = pointers.size === 1 ? gripAt(event) : null;
  });

  canvas.addEventListener("pointermove", (event) => {
    const { pointerId, offsetX } = event;
    hoverX = event.pointerType === "mouse" ? offsetX : null;
    repaint();
    const from = pointers.get(pointerId);
    if (from === undefined) canvas.style.cursor = gripAt(event)?.cursor ?? "";
    if (from === undefined || (!isDragging && Math.abs(offsetX - from) < DRAG_FROM_PIXELS)) return;
    isDragging = true;
    pointers.set(pointerId, offsetX);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other !== undefined) view.zoom((Math.abs(offsetX - other) + 20) / (Math.abs(from - other) + 20), seconds(other));
    else if (grip?.drag) grip.drag(seconds(offsetX));
    else if (view.isZoomed) view.move(seconds(from) - seconds(offsetX));
    else player.seek(seconds(offsetX));
  });

  canvas.addEventListener("pointerup", ({ pointerId, offsetX }) => {
    if (isDragging || !pointers.has(pointerId)) return;
    if (grip) grip.click();
    else player.seek(seconds(offsetX));
  });

  canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
    if (isDragging) grip?.drop?.();
    grip = null;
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
    if (!isSideways && event.deltaY > 0 && !view.isZoomed) return;
    event.preventDefault();
    if (isSideways) view.move(seconds(event.deltaX) - seconds(0));
    else view.zoom(2 ** (-event.deltaY / (event.ctrlKey ? 60 : 250)), seconds(event.offsetX));
  }, { passive: false });
}

function drawName({ context, name, colour }) {
  if (!name) return;
  const text = name.length > 22 ? `${name.slice(0, 21)}…` : name;
  context.globalAlpha = 0.8;
  context.fillStyle = colour("surface");
  context.fillRect(1, 1, context.measureText(text).width + 8, 14);
  context.globalAlpha = 1;
  context.fillStyle = colour("muted");
  context.fillText(text, 5, 8.5);
}

function drawCursors({ context, width, view, x, seconds, colour, bottom }, time, hoverX) {
  if (view.isZoomed) {
    const whole = view.last - view.first;
    context.fillStyle = colour("sunken");
    context.fillRect(0, bottom + 1, width, 3);
    context.fillStyle = colour("muted");
    context.fillRect(((view.start - view.first) / whole) * width, bottom + 1, Math.max((view.span / whole) * width, 4), 3);
  }
  context.fillStyle = colour("surface");
  context.fillRect(x(time) - 1.5, 16, 3, bottom - 18);
  context.fillStyle = colour("text");
  context.fillRect(x(time) - 0.75, 16, 1.5, bottom - 18);
  if (hoverX === null) return;
  const text = formatTime(seconds(hoverX));
  const size = context.measureText(text).width + 10;
  const left = Math.min(Math.max(hoverX - size / 2, 0), width - size);
  context.beginPath();
  context.roundRect(left, 0, size, 17, 4);
  context.rect(hoverX, 18, 0.5, bottom - 20);
  context.fill();
  context.fillStyle = colour("surface");
  context.fillText(text, left + 5, 9);
}
