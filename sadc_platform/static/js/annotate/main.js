import { rulerLane, waveLane } from "../player/lanes.js";
import { connectStage, pageData } from "../player/stage.js";
import { connectTimeline } from "../player/timeline.js";
import { connectTransport, find } from "../player/transport.js";
import { View } from "../player/view.js";
import { connectMarking } from "./marking.js";
import { Marks } from "./marks.js";
import { connectResults } from "./results.js";
import { Watched } from "./watched.js";

// A stretch plays a little past each end, so that an event on the line is seen whole and there is time to react.
const RUN_UP_SECONDS = 3;
const WIDEST_FIRST_VIEW_SECONDS = 300;

const { span, duration, revealed } = pageData;
const played = [Math.max(span[0] - RUN_UP_SECONDS, 0), Math.min(span[1] + RUN_UP_SECONDS, duration)];
const player = connectStage(document.querySelector(".stage"), played);
const view = new View(played);
const marks = new Marks(pageData.marks);
const watched = new Watched(player, pageData.watched, span);

const { buttons, keys, lanes } = (revealed ? connectResults : connectMarking)({ player, marks, watched });
connectTransport(player, view, { buttons, keys });
connectTimeline(find("timeline"), { player, view, lanes: () => [rulerLane, ...lanes(), waveLane], sources: [marks, watched] });

const showWatched = () => {
  find("watched-bar").value = Math.round(100 * watched.share);
  find("watched-share").textContent = `${find("watched-bar").value}%`;
};
watched.addEventListener("change", showWatched);
showWatched();

const resumeAt = watched.spans.length && !revealed && watched.firstGap ? watched.firstGap - RUN_UP_SECONDS : played[0];
view.show(resumeAt - 30, WIDEST_FIRST_VIEW_SECONDS);
player.seek(resumeAt);
