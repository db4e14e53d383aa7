import { formatTime } from "../format.js";
import { occurrenceLane } from "../labelling/lane.js";
import { showOccurrences } from "../labelling/list.js";
import { playLane, rulerLane, spectrumLane, waveLane } from "../player/lanes.js";
import { connectStage, pageData } from "../player/stage.js";
import { connectTimeline } from "../player/timeline.js";
import { connectTransport, find } from "../player/transport.js";
import { View } from "../player/view.js";
import { Highlights } from "./highlights.js";
import { besideLane, rankLane, scoreLane } from "./moment-lanes.js";
import { connectMomentList } from "./moment-list.js";
import { Moments } from "./moments.js";

const { duration, events } = pageData;
const moments = new Moments(pageData);
const view = new View([0, duration]);
const player = connectStage(document.querySelector(".stage"), [0, duration], {
  sources: [moments],
  isLit: (seconds) => moments.ranked.some(({ time, end }) => time <= seconds && seconds < end),
  caption(seconds) {
    const moment = moments.at(seconds);
    return moment && `Moment ${moment.rank} at ${formatTime(moment.time)}`;
  },
});
const { media } = player;
const highlights = new Highlights(player, moments);

const play = (moment) => moment && player.playFrom(moment.start);
const buttons = {
  next: () => play(player.time === 0 && !player.isPlaying ? moments.inOrder[0] : moments.after(player.time)),
  previous: () => play(moments.before(player.time)),
  highlights: () => highlights.toggle(),
  mute: () => (media.muted = !media.muted),
  "full-screen": () => (media.requestFullscreen ?? media.webkitEnterFullscreen)?.call(media),
};
const { next: n, previous: p, highlights: h, mute: m } = buttons;
connectTransport(player, view, { buttons, keys: { n, p, h, m, k: () => player.toggle(), f: () => find("full-screen")?.click() } });
media.addEventListener("fullscreenchange", () => (media.controls = document.fullscreenElement === media));

for (const source of [player, moments, highlights]) {
  source.addEventListener("change", () => {
    find("highlights").setAttribute("aria-pressed", highlights.isOn);
    find("mute").setAttribute("aria-pressed", media.muted);
    for (const id of ["next", "previous", "highlights"]) find(id).disabled = !moments.ranked.length;
  });
}
connectMomentList(player, moments);

const eventLane = events.length && occurrenceLane({ name: "Agreed", height: 20, items: events, onSelect: play });
const modelLanes = [scoreLane(moments, pageData), ...pageData.beside.map((other) => besideLane(other, player))];
const lanes = [rulerLane, eventLane, rankLane(moments, player), ...modelLanes, waveLane, spectrumLane, playLane(pageData)];
connectTimeline(find("timeline"), { player, view, lanes: () => lanes, sources: [moments] });

if (events.length) {
  const linked = events.find(({ id }) => location.hash === `#event=${id}`);
  showOccurrences(events, { selected: linked, onSelect: play, showsClock: true });
  play(linked);
}

find("model-jobs")?.addEventListener("job-done", () => {
  if (player.time === 0 && !player.isPlaying) location.reload();
  else find("model-done").hidden = false;
});
