// The ranked list and its sensitivity control.

import { clockAt, formatTime } from "../format.js";
import { pageData } from "../player/stage.js";
import { scrollWithin, showStage } from "../player/scrolling.js";

export function connectMomentList(player, moments) {
  const [list, order, sensitivity] = ["#moment-list", "#order", "#sensitivity"].map((id) => document.querySelector(id));
  const rows = new Map(moments.all.map((moment) => [moment, makeRow(moment, () => player.playFrom(moment.start))]));
  let current;

  const showList = () => {
    list.replaceChildren(...(order.value === "time" ? moments.inOrder : moments.ranked).map((moment) => rows.get(moment)));
    document.querySelector("#moment-count").textContent = moments.ranked.length;
    document.querySelector("#none-found").hidden = moments.all.length > 0;
    document.querySelector("#none-listed").hidden = !moments.all.length || moments.ranked.length > 0;
    const reelScore = document.querySelector('[name="min_score"]');
    if (reelScore) reelScore.value = moments.minScore;
  };

  const showCurrent = () => {
    const now = player.time > 0 || player.isPlaying ? moments.at(player.time) : undefined;
    if (now === current) return;
    rows.get(current)?.firstElementChild.removeAttribute("aria-current");
    current = now;
    const row = rows.get(now);
    row?.firstElementChild.setAttribute("aria-current", "true");
    scrollWithin(list, row);
  };

  sensitivity.addEventListener("input", () => moments.setSensitivity(sensitivity.valueAsNumber));
  order.addEventListener("change", showList);
  moments.addEventListener("change", showList);
  player.addEventListener("change", showCurrent);
  moments.setSensitivity(sensitivity.valueAsNumber);
}

function makeRow(moment, onClick) {
  const row = document.querySelector("#moment-row").content.firstElementChild.cloneNode(true);
  const [time, score, seconds] = [clockAt(pageData.minutes, moment.time) || formatTime(moment.time), Math.floor(100 * moment.score), Math.round(moment.end - moment.start)];
  for (const [part, text] of Object.entries({ rank: moment.rank, time, span: moment.label === "Event" ? `${seconds} s` : moment.label, score })) {
    row.querySelector(`.${part}`).textContent = text;
  }
  row.querySelector(".bar i").style.width = `${score}%`;
  row.firstElementChild.setAttribute("aria-label", `Moment ${moment.rank} at ${time}, ${moment.label === "Event" ? "" : `${moment.label}, `}${seconds} seconds, score ${score}`);
  row.firstElementChild.addEventListener("click", () => {
    onClick();
    showStage();
  });
  return row;
}
