import { connectMomentList } from "./moment-list.js";
import { Moments } from "./moments.js";
import { Player } from "./player.js";
import { connectSoundStage } from "./sound-stage.js";
import { Tiles } from "./tiles.js";
import { connectTimeline } from "./timeline.js";
import { connectTransport } from "./transport.js";
import { View } from "./view.js";

const analysis = JSON.parse(document.querySelector("#analysis").textContent);
const { duration, scores, whistles } = analysis;
const moments = new Moments(analysis);
const player = new Player(document.querySelector("#player"), moments, duration);
const view = new View(duration);
const tiles = new Tiles(analysis.tiles, duration);

connectTransport(player, moments, view);
connectMomentList(player, moments);
connectTimeline(document.querySelector("#timeline"), { player, moments, view, tiles, scores, whistles });

const soundStage = document.querySelector("#sound-stage");
if (soundStage) connectSoundStage(soundStage, { player, moments, tiles });

const converting = document.querySelector("#converting");
if (converting) {
  converting.addEventListener("job-done", () => {
    converting.hidden = true;
    player.load();
  });
} else {
  player.load();
}
