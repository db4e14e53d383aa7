"""Pair predicted moments with true events whatever their types, to see what is confused with what and how late."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sadc_platform.engine.metrics.spotting import Spot
from sadc_platform.engine.truth import TrueEvent

PAIRED_WITHIN_SECONDS = 10

# Stands for the missing side of a missed event or a false alarm.
NOTHING = ""


@dataclass
class Pairing:
    by_type: Counter[tuple[str, str]] = field(default_factory=Counter)  # (true, predicted)
    # Predicted less true, for the events whose time is known.
    errors_seconds: list[float] = field(default_factory=list)

    @property
    def false_alarms(self) -> int:
        return sum(count for (true, _), count in self.by_type.items() if true == NOTHING)

    @property
    def misses(self) -> int:
        return sum(count for (_, predicted), count in self.by_type.items() if predicted == NOTHING)

    def add(self, events: Sequence[TrueEvent], spots: Iterable[Spot]) -> None:
        """Count one recording. The nearest pairs are made first, and each event and spot is used once."""
        ordered = sorted(spots, key=lambda spot: spot.time)
        free_events, free_spots = dict(enumerate(events)), dict(enumerate(ordered))
        for *_, event_number, spot_number in sorted(_candidates(events, ordered)):
            if event_number in free_events and spot_number in free_spots:
                event, spot = free_events.pop(event_number), free_spots.pop(spot_number)
                self.by_type[event.label, spot.label] += 1
                if not event.is_rough:
                    self.errors_seconds.append(spot.time - event.time)
        self.by_type.update((event.label, NOTHING) for event in free_events.values())
        self.by_type.update((NOTHING, spot.label) for spot in free_spots.values())


def _candidates(events: Sequence[TrueEvent], spots: Sequence[Spot]) -> Iterator[tuple[float, int, int]]:
    times = [spot.time for spot in spots]
    for number, event in enumerate(events):
        first, last = event.time - PAIRED_WITHIN_SECONDS, event.time + PAIRED_WITHIN_SECONDS
        if event.is_rough:
            first, last = min(first, event.start), max(last, event.end)
        for at in range(bisect_left(times, first), bisect_right(times, last)):
            yield abs(times[at] - event.time), number, at
