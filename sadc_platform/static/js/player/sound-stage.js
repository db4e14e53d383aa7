// What a match with no picture shows instead: its sound, passing the playhead.

import { painter } from "./canvas.js";
import { Tiles } from "./tiles.js";

const BAR_PIXELS = 9;
const BAR_SECONDS = 0.2;

export function connectSoundStage(canvas, { player, tiles, isLit, caption, sources = [] }) {
  const repaint = painter(canvas, (context, width, height) => {
    const reach = (width / 2 / BAR_PIXELS) * BAR_SECONDS;
    // Near the ends the playhead moves instead of the sound, so that the stage is never half empty.
    const { first, last } = player;
    const margin = Math.min(reach * 0.9, (last - first) / 2);
    const centre = Math.min(Math.max(player.time, first + margin), last - margin);
    const x = (seconds) => width / 2 + ((seconds - centre) / BAR_SECONDS) * BAR_PIXELS;
    const covering = tiles.covering(centre - reach, centre + reach, width);
    const end = Math.min(centre + reach, last);
    for (let bar = Math.floor(Math.max(centre - reach, first) / BAR_SECONDS); bar * BAR_SECONDS < end; bar += 1) {
      const seconds = bar * BAR_SECONDS;
      const size = Math.max(Tiles.height(covering, seconds, seconds + BAR_SECONDS) * height * 0.62, 4);
      context.fillStyle = isLit?.(seconds) ? "#34d399" : "#b5ccc2";
      context.globalAlpha = (seconds < player.time ? 1 : 0.55) * Math.min(1, 8 * (1 - Math.abs(seconds - centre) / reach)).toFixed(2);
      context.beginPath();
      context.roundRect(x(seconds), (height - size) / 2, BAR_PIXELS - 4, size, 3);
      context.fill();
    }
    context.globalAlpha = 1;
    context.fillStyle = "#fff";
    context.fillRect(x(player.time) - 1, height * 0.17, 2, height * 0.66);
    context.font = `600 15px ${getComputedStyle(canvas).fontFamily}`;
    context.textAlign = "center";
    context.fillText(caption?.(player.time) ?? "", width / 2, height * 0.93);
  });
  for (const source of [player, tiles, ...sources]) source.addEventListener("change", repaint);
}
