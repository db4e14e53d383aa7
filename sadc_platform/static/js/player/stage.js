// The picture, or what stands in for it, with the things that lie over it.

import { Player } from "./player.js";
import { connectSoundStage } from "./sound-stage.js";
import { Tiles } from "./tiles.js";

export const pageData = JSON.parse(document.querySelector("#page-data").textContent);
export const tiles = new Tiles(pageData.tiles, pageData.duration);

/** Return the stage's player. `soundStage` says what a match with no picture points out. */
export function connectStage(stage, span, soundStage = {}) {
  const [media, canvas, start, cover] = ["video, audio", "canvas", ".start", ".cover"].map((part) => stage.querySelector(part));
  const player = new Player(media, span);
  if (canvas) connectSoundStage(canvas, { player, tiles, ...soundStage });
  for (const surface of [start, canvas ?? media]) surface.addEventListener("click", () => media.controls || player.toggle());
  cover?.addEventListener("job-done", () => {
    cover.hidden = true;
    player.load();
  });
  const show = () => {
    start.hidden = player.isPlaying || player.time > player.first + 0.05 || !player.isReady;
    stage.querySelector(".play-error").hidden = !player.hasFailed;
  };
  player.addEventListener("change", show);
  show();
  return player;
}
