// The picture, or what stands in for it, with the things that lie over it.

import { ask } from "../labelling/server.js";
import { Player } from "./player.js";
import { connectSoundStage } from "./sound-stage.js";
import { Tiles } from "./tiles.js";

const ASK_FOR_COPIES_EVERY_MS = 1500;

export const pageData = JSON.parse(document.querySelector("#page-data").textContent);
export const tiles = new Tiles();

/** Return the player of a stage that shows the page's match. `soundStage` says what it points out with no picture. */
export function connectStage(stage, span, soundStage = {}) {
  const player = connectEmptyStage(stage, soundStage);
  tiles.use(pageData);
  player.use(pageData.parts, span);
  followCopies(pageData, () => player.upgrade(pageData.parts));
  return player;
}

export function connectEmptyStage(stage, soundStage = {}) {
  const [media, canvas, start, converting] = ["video, audio", "canvas", ".start", ".converting"].map((part) => stage.querySelector(part));
  const player = new Player(media);
  connectSoundStage(canvas, { player, tiles, ...soundStage });
  for (const surface of [start, canvas, media]) surface.addEventListener("click", () => media.controls || player.toggle());
  player.addEventListener("change", () => {
    const { isFinal = true, hasPicture = true } = player.part ?? {};
    start.hidden = player.isPlaying || player.time > player.first + 0.05 || !player.isReady;
    canvas.hidden = isFinal && hasPicture;
    stage.classList.toggle("sound-only", !canvas.hidden);
    stage.querySelector(".caption").hidden = hasPicture || !isFinal;
    stage.querySelector(".play-error").hidden = !player.hasFailed;
    converting.hidden = isFinal;
    converting.classList.toggle("cover", !player.isReady);
  });
  return player;
}

/** Keep a match's parts up to date while copies of them are being made for browsers. */
export async function followCopies(match, onChange) {
  while (match.parts.some(({ isFinal }) => !isFinal)) {
    await new Promise((resolve) => setTimeout(resolve, ASK_FOR_COPIES_EVERY_MS));
    const now = (await ask(match.sourcesUrl)).body?.parts ?? [];
    match.parts = match.parts.map((part) => {
      const { url, isFinal } = now.find(({ id }) => id === part.id) ?? part;
      return { ...part, url, isFinal };
    });
    onChange();
  }
}
