// Coverage, the agreed events, and a lane for each person.

import { withTime } from "../labelling/editing.js";
import { occurrenceLane } from "../labelling/lane.js";
import { fillSpans, momentsLane, rulerLane, waveLane } from "../player/lanes.js";
import { pageData } from "../player/stage.js";

const MOST_PEOPLE = 16;

function coverageLane({ stretches, viewersWanted }) {
  return {
    height: 16,
    draw(scene) {
      const { context, x, colour } = scene;
      context.textAlign = "center";
      for (const { span: [start, end], viewers, isVerified } of stretches) {
        const share = isVerified ? 1 : Math.min(viewers / viewersWanted, 1);
        fillSpans(scene, [[start, scene.seconds(x(end) - 1)]], colour(share ? "accent" : "muted"), 0.1 + 0.3 * share);
        const [left, right] = [Math.max(x(start), 0), Math.min(x(end), scene.width)];
        const texts = isVerified ? ["✓ Verified", "✓"] : [`Seen by ${viewers} of ${viewersWanted}`, viewers];
        context.fillStyle = colour("text");
        context.fillText(texts.find((text) => context.measureText(text).width < right - left - 4) ?? "", (left + right) / 2, 8.5);
      }
    },
  };
}

function noteLane(text) {
  return { name: text, height: 16, draw() {} };
}

export function adjudicationLanes(theCase, view, onSelect) {
  const { state, selected } = theCase;
  const supporting = new Set(selected?.mark_ids);
  const selectEventOf = (mark) => onSelect(state.events.find((event) => event.mark_ids.includes(mark.id)));
  const isInView = ({ seen }) => seen.some(([start, end]) => start < view.start + view.span && end > view.start);
  const people = state.people.length > MOST_PEOPLE ? state.people.filter(isInView) : state.people;
  const editing = { preview: (event, part, seconds) => theCase.edit(withTime(event, part, seconds, [0, pageData.duration])) };
  return [
    rulerLane,
    coverageLane(state),
    occurrenceLane({ name: "Agreed", height: 36, items: theCase.events, isLit: ({ id }) => id === selected?.id, onSelect, editing }),
    ...people.slice(0, MOST_PEOPLE).map(({ name, marks, seen }) =>
      occurrenceLane({ name, height: 19, items: marks, watched: seen, isLit: ({ id }) => supporting.has(id), onSelect: selectEventOf })),
    people.length > MOST_PEOPLE && noteLane(`Zoom in for ${people.length - MOST_PEOPLE} more`),
    ...pageData.predictions.map(({ name, moments }) => momentsLane(name, moments)),
    { ...waveLane, height: 26 },
  ];
}
