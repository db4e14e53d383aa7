// A lane of marks or events. The selected one can be dragged by its edges or as a whole.

import { fillSpans } from "../player/lanes.js";
import { pageData } from "../player/stage.js";

const NARROWEST_PIXELS = 5;
const TALL_LANE_PIXELS = 32;

export function occurrenceLane({ name, height, items, watched = [], isLit = () => false, onSelect, editing }) {
  return {
    name,
    height,
    draw(scene) {
      fillSpans(scene, watched, scene.colour("muted"), 0.16);
      const shown = items.filter(({ start, end }) => scene.x(end) > -NARROWEST_PIXELS && scene.x(start) < scene.width);
      const placed = inRows(shown, height);
      for (const { item, top, size, isCrowded } of [...placed.filter(({ item }) => !isLit(item)), ...placed.filter(({ item }) => isLit(item))]) {
        drawItem({ ...scene, height: size }, item, { top, isCrowded, isLit: isLit(item), hasHandles: Boolean(editing) && isLit(item) });
      }
    },
    grip({ x, seconds, reach }, pixel) {
      const distance = (time) => Math.abs(x(time) - pixel);
      const under = items.filter(({ start, end }) => x(start) - reach <= pixel && pixel <= x(end) + reach);
      const item = (editing && under.find(isLit)) || under.sort((one, other) => distance(one.time) - distance(other.time))[0];
      if (!item) return null;
      const click = () => onSelect(item);
      if (!editing || !isLit(item)) return { cursor: "pointer", click };
      const edge = distance(item.start) < distance(item.end) ? "start" : "end";
      const isOnEdge = distance(item[edge]) <= reach;
      const drag = (time) => editing.preview(item, isOnEdge ? edge : "time", item[isOnEdge ? edge : "time"] + time - seconds(pixel));
      return { cursor: isOnEdge ? "ew-resize" : "grab", click, drag, drop: editing.commit };
    },
  };
}

/** Items that overlap take turns in the upper and lower half of a tall lane. In a thin one they go unnamed. */
function inRows(items, height) {
  const sorted = [...items].sort((one, other) => one.start - other.start);
  let isLower = false;
  return sorted.map((item, index) => {
    const [meetsLast, meetsNext] = [sorted[index - 1]?.end > item.start, sorted[index + 1]?.start < item.end];
    isLower = meetsLast && !isLower;
    const isSplit = (meetsLast || meetsNext) && height >= TALL_LANE_PIXELS;
    return { item, top: isSplit && isLower ? height / 2 : 0, size: isSplit ? height / 2 : height, isCrowded: meetsNext && !isSplit };
  });
}

function drawItem({ context, height, x, colour }, item, { top, isCrowded, isLit, hasHandles }) {
  const type = pageData.types?.[item.type] ?? { name: item.kind ?? "New type", colour: colour(item.kind ? "accent" : "muted"), key: "" };
  const [left, width] = [x(item.start), Math.max(x(item.end) - x(item.start), NARROWEST_PIXELS)];
  const isOut = ["outvoted", "rejected"].includes(item.status);
  context.save();
  context.translate(0, top);
  context.beginPath();
  context.roundRect(left, 1.5, width, height - 3, 3);
  context.fillStyle = context.strokeStyle = type.colour;
  context.globalAlpha = isOut ? 0.08 : 0.35;
  context.fill();
  context.globalAlpha = isOut && !item.is_disputed ? 0.5 : 1;
  const notch = Math.max((height - 15) / 2, 3);
  for (const y of [1.5, height - 1.5 - notch]) context.fillRect(x(item.time) - 1.5, y, 3, notch);
  if (isOut) context.setLineDash([3, 3]);
  if (isLit) Object.assign(context, { strokeStyle: colour("text"), lineWidth: 1.5, globalAlpha: 1 });
  context.stroke();

  context.fillStyle = colour("text");
  for (const edge of hasHandles ? [left, left + width] : []) context.fillRect(edge - 2, height / 2 - 8, 4, 16);
  // A name, or else its key, so that colour is never the only sign of the type.
  const sign = item.is_disputed ? "? " : item.status === "rejected" ? "✕ " : "";
  const texts = [sign + type.name, sign + (type.key || type.name[0]).toUpperCase(), sign.trim()];
  const text = texts.find((each) => context.measureText(each).width < width - 6);
  if (text && !isCrowded) context.fillText(text, left + 5, height / 2 + 0.5);
  context.restore();
}
