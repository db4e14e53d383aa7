// A lane is { height, name?, draw(scene), grip?(scene, x) }. It draws from y = 0; `timeline.js` puts it in place.

import { formatTime } from "../format.js";
import { Tiles } from "./tiles.js";

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

export const rulerLane = {
  height: 18,
  draw({ context, width, view, x, colour, bottom }) {
    const step = TICK_SECONDS.find((seconds) => (seconds / view.span) * width > 64) ?? TICK_SECONDS.at(-1);
    for (let seconds = Math.ceil(view.start / step) * step; x(seconds) < width; seconds += step) {
      context.fillStyle = colour("line");
      context.fillRect(Math.round(x(seconds)), 3, 1, bottom - 3);
      context.fillStyle = colour("muted");
      if (x(seconds) < width - 44) context.fillText(formatTime(seconds), x(seconds) + 4, 9);
    }
  },
};

/** Veil what lies outside the periods, and mark the joins between files, over all the lanes above this one. */
export function playLane({ periods, parts, duration }) {
  return {
    height: 0,
    draw({ context, x, colour, bottom }) {
      const edges = periods.length ? [0, ...periods.flat(), duration] : [];
      context.fillStyle = colour("muted");
      for (const { start } of parts.slice(1)) for (let y = 20 - bottom; y < -2; y += 6) context.fillRect(x(start) - 0.5, y, 1, 3);
      context.globalAlpha = 0.25;
      for (let at = 0; at < edges.length; at += 2) context.fillRect(x(edges[at]), 20 - bottom, x(edges[at + 1]) - x(edges[at]), bottom - 20);
    },
  };
}

export function drawWhistles({ context, height, x, colour }, whistles) {
  context.globalAlpha = 1;
  context.fillStyle = colour("text");
  context.beginPath();
  for (const time of whistles) {
    context.moveTo(x(time), height - 6);
    context.lineTo(x(time) + 3.5, height);
    context.lineTo(x(time) - 3.5, height);
  }
  context.fill();
}

export const waveLane = {
  name: "Waveform",
  height: 34,
  draw({ context, width, height, tiles, seconds, colour }) {
    context.fillStyle = colour("muted");
    context.globalAlpha = 0.75;
    for (let pixel = 0; pixel < width; pixel += 2) {
      const size = Math.max(Tiles.height(tiles, seconds(pixel), seconds(pixel + 2)) * height, 1);
      context.fillRect(pixel, (height - size) / 2, 1.4, size);
    }
  },
};

export const spectrumLane = {
  name: "Spectrogram",
  height: 44,
  draw({ context, width, height, tiles, x, colour }) {
    context.beginPath();
    context.roundRect(0, 0, width, height, 4);
    context.clip();
    context.fillStyle = colour("stage");
    context.fill();
    for (const { picture, start, end } of tiles) {
      const left = Math.floor(x(start));
      context.drawImage(picture, left, 0, Math.ceil(x(end)) - left, height);
    }
  },
};

export function fillSpans({ context, height, x }, spans, fill, alpha = 1) {
  context.save();
  context.fillStyle = fill;
  context.globalAlpha = alpha;
  for (const [start, end] of spans) context.fillRect(x(start), 0, Math.max(x(end) - x(start), 2), height);
  context.restore();
}

export function momentsLane(name, moments) {
  return {
    name,
    height: 16,
    draw(scene) {
      fillSpans(scene, moments.map(({ start, end }) => [start, end]), scene.colour("accent"), 0.25);
      fillSpans(scene, moments.map(({ time }) => [time, time]), scene.colour("accent"));
    },
  };
}
