// Drawing the timeline. Each function takes the scene that `timeline.js` puts together.

import { formatTime } from "../format.js";
import { Tiles } from "./tiles.js";

const RULER = { top: 0, height: 18 };
const MARKS = { top: 20, height: 18 };
const SCORE = { top: 40, height: 56 };
const WAVE = { top: 98, height: 34 };
const SPECTRUM = { top: 134, height: 44 };
const BOTTOM = SPECTRUM.top + SPECTRUM.height;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

export const isOnMarks = (y) => y >= MARKS.top && y < MARKS.top + MARKS.height;

export function drawTimeline(scene) {
  for (const lane of [ruler, momentBands, score, wave, spectrum, whistles, momentMarks, names, position, cursors]) {
    scene.context.save();
    lane(scene);
    scene.context.restore();
  }
}

function ruler({ context, width, view, x, colour }) {
  const step = TICK_SECONDS.find((seconds) => (seconds / view.span) * width > 64) ?? TICK_SECONDS.at(-1);
  for (let seconds = Math.ceil(view.start / step) * step; x(seconds) < width; seconds += step) {
    context.fillStyle = colour("line");
    context.fillRect(Math.round(x(seconds)), 3, 1, WAVE.top + WAVE.height - 3);
    context.fillStyle = colour("muted");
    if (x(seconds) < width - 44) context.fillText(formatTime(seconds), x(seconds) + 4, RULER.height / 2);
  }
}

function momentBands({ context, moments, x, colour }) {
  context.fillStyle = colour("accent");
  context.globalAlpha = 0.12;
  for (const { start, end } of moments.ranked) {
    context.fillRect(x(start), SCORE.top, Math.max(x(end) - x(start), 2), WAVE.top + WAVE.height - SCORE.top);
  }
}

function score({ context, width, view, scores, moments, x, colour }) {
  const y = (value) => SCORE.top + SCORE.height * (1 - value);
  const step = Math.max(Math.round(view.span / width), 1);
  const first = Math.max(Math.floor(view.start / step) - 1, 0) * step;
  const curve = new Path2D();
  let value = scores[first];
  curve.moveTo(-2, y(value));
  for (let second = first; second < Math.min(view.start + view.span + step, scores.length); second += step) {
    value = Math.max(...scores.slice(second, second + step));
    curve.lineTo(x(second + step / 2), y(value));
  }
  curve.lineTo(width + 2, y(value));
  context.strokeStyle = context.fillStyle = colour("accent");
  context.lineWidth = step > 1 ? 1 : 1.5;
  context.lineJoin = "round";
  context.stroke(curve);
  curve.lineTo(width + 2, y(0));
  curve.lineTo(-2, y(0));
  context.globalAlpha = 0.2;
  context.fill(curve);

  context.globalAlpha = 0.8;
  context.fillStyle = colour("muted");
  for (let dash = 0; dash < width; dash += 7) context.fillRect(dash, Math.round(y(moments.minScore)), 3, 1);
}

function wave({ context, width, tiles, seconds, colour }) {
  context.fillStyle = colour("muted");
  context.globalAlpha = 0.75;
  for (let pixel = 0; pixel < width; pixel += 2) {
    const height = Math.max(Tiles.height(tiles, seconds(pixel), seconds(pixel + 2)) * WAVE.height, 1);
    context.fillRect(pixel, WAVE.top + (WAVE.height - height) / 2, 1.4, height);
  }
}

function spectrum({ context, width, tiles, x, colour }) {
  context.beginPath();
  context.roundRect(0, SPECTRUM.top, width, SPECTRUM.height, 4);
  context.clip();
  context.fillStyle = colour("stage");
  context.fill();
  for (const { picture, start, end } of tiles) {
    const left = Math.floor(x(start));
    context.drawImage(picture, left, SPECTRUM.top, Math.ceil(x(end)) - left, SPECTRUM.height);
  }
}

function whistles({ context, whistles: times, x, colour }) {
  const base = SCORE.top + SCORE.height;
  context.fillStyle = colour("text");
  context.beginPath();
  for (const time of times) {
    context.moveTo(x(time), base - 6);
    context.lineTo(x(time) + 3.5, base);
    context.lineTo(x(time) - 3.5, base);
  }
  context.fill();
}

/** Return the numbered marks that fit without overlapping, better moments first. */
export function placeMarks(moments, x, width) {
  const marks = [];
  for (const moment of moments.ranked) {
    const half = 5 + 3.5 * String(moment.rank).length;
    if (x(moment.time) < 0 || x(moment.time) > width) continue;
    const centre = Math.min(Math.max(x(moment.time), half), width - half);
    const [left, right] = [centre - half, centre + half];
    if (marks.every((mark) => left > mark.right + 1 || right < mark.left - 1)) marks.push({ moment, left, right });
  }
  return marks;
}

function momentMarks({ context, width, moments, x, colour }) {
  context.textAlign = "center";
  context.font = `600 ${context.font}`;
  for (const { moment, left, right } of placeMarks(moments, x, width)) {
    context.fillStyle = colour("accent");
    context.beginPath();
    context.roundRect(left, MARKS.top, right - left, MARKS.height - 2, 4);
    context.rect(x(moment.time) - 0.5, MARKS.top + 8, 1, MARKS.height);
    context.fill();
    context.fillStyle = colour("on-accent");
    context.fillText(moment.rank, (left + right) / 2, MARKS.top + MARKS.height / 2 - 0.5);
  }
}

function names({ context, colour }) {
  for (const [name, { top }] of Object.entries({ Score: SCORE, Waveform: WAVE, Spectrogram: SPECTRUM })) {
    const isDark = top === SPECTRUM.top;
    context.globalAlpha = 0.75;
    context.fillStyle = colour(isDark ? "stage" : "surface");
    context.fillRect(2, top + 1, context.measureText(name).width + 6, 13);
    context.globalAlpha = 1;
    context.fillStyle = isDark ? "#cfe0d8" : colour("muted");
    context.fillText(name, 5, top + 8);
  }
}

function position({ context, width, view, colour }) {
  if (view.span >= view.duration) return;
  context.fillStyle = colour("sunken");
  context.fillRect(0, BOTTOM + 3, width, 3);
  context.fillStyle = colour("muted");
  context.fillRect((view.start / view.duration) * width, BOTTOM + 3, Math.max((view.span / view.duration) * width, 4), 3);
}

function cursors({ context, width, time, hoverX, x, seconds, colour }) {
  context.fillStyle = colour("surface");
  context.fillRect(x(time) - 2, SPECTRUM.top, 4, SPECTRUM.height);
  context.fillStyle = colour("text");
  context.fillRect(x(time) - 1, RULER.height - 2, 2, BOTTOM - RULER.height + 2);
  if (hoverX === null) return;
  const text = formatTime(seconds(hoverX));
  const size = context.measureText(text).width + 10;
  const left = Math.min(Math.max(hoverX - size / 2, 0), width - size);
  context.beginPath();
  context.roundRect(left, 0, size, RULER.height - 1, 4);
  context.rect(hoverX, SCORE.top, 0.5, BOTTOM - SCORE.top);
  context.fill();
  context.fillStyle = colour("surface");
  context.fillText(text, left + 5, RULER.height / 2);
}
