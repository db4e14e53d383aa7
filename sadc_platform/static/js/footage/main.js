import { formatTime } from "../format.js";
import { drawWhistles, playLane, rulerLane, spectrumLane, waveLane } from "../player/lanes.js";
import { connectStage, pageData } from "../player/stage.js";
import { connectTimeline } from "../player/timeline.js";
import { connectTransport, find } from "../player/transport.js";
import { View } from "../player/view.js";

const RUN_UP_SECONDS = 2;

const { duration, whistles } = pageData;
const player = connectStage(document.querySelector(".stage"), [0, duration]);
const view = new View([0, duration]);

const whistleLane = {
  name: "Whistles",
  height: 24,
  draw: (scene) => drawWhistles(scene, whistles),
  grip({ x, reach }, pixel) {
    const [nearest] = [...whistles].sort((one, other) => Math.abs(x(one) - pixel) - Math.abs(x(other) - pixel));
    return Math.abs(x(nearest) - pixel) <= reach && { cursor: "pointer", click: () => player.playFrom(nearest - RUN_UP_SECONDS) };
  },
};
connectTransport(player, view, {});
connectTimeline(find("timeline"), { player, view, lanes: () => [rulerLane, whistleLane, waveLane, spectrumLane, playLane(pageData)], sources: [] });

for (const button of document.querySelectorAll("[data-take]")) {
  button.addEventListener("click", () => (button.previousElementSibling.value = formatTime(player.time)));
}
find("suggest").addEventListener("click", () => location.assign(`?half_minutes=${find("half").valueAsNumber}`));

let isTyping = false;
find("clock").addEventListener("input", () => (isTyping = true));
find("refreshing")?.addEventListener("job-done", () => isTyping || player.time > 0 || location.reload());
