// A finished stretch: one person's marks beside what everyone agreed and what the detector heard.

import { occurrenceLane } from "../labelling/lane.js";
import { showOccurrences } from "../labelling/list.js";
import { momentsLane } from "../player/lanes.js";
import { pageData } from "../player/stage.js";
import { find } from "../player/transport.js";

export function connectResults({ player, marks }) {
  const { events, moments } = pageData.revealed;
  const own = new Set(marks.all.map(({ id }) => id));
  const isFound = (event) => event.mark_ids.some((id) => own.has(id));
  const onSelect = ({ start }) => player.playFrom(start);
  showOccurrences(events, { onSelect, about: (event) => (isFound(event) ? "You marked it" : "You missed it") });
  find("verdict").textContent = events.length
    ? `You marked ${events.filter(isFound).length} of ${events.length} agreed so far.`
    : "No events are agreed in this stretch so far.";
  const lanes = [
    occurrenceLane({ name: "You", height: 24, items: marks.all, onSelect }),
    occurrenceLane({ name: "Agreed", height: 24, items: events, onSelect }),
    momentsLane("Detector", moments),
  ];
  return { lanes: () => lanes };
}
