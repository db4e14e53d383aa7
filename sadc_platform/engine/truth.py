"""What is known to have happened in a recording, by the second and by the window."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray
from sadc_platform.engine.spans import Span, merged

# Browsers and label files both leave slivers at the edges of what was watched.
_UNWATCHED_SLIVER_SECONDS = 0.5
_SHORTEST_LAST_WINDOW_SECONDS = 1


class TrueEvent(NamedTuple):
    label: str
    time: float
    start: float
    end: float
    is_key: bool = True
    # Known only to lie between its start and its end.
    is_rough: bool = False


@dataclass(frozen=True)
class Windows:
    """The windows of a recording that were watched from end to end."""

    edges: FloatArray  # (windows, 2)
    numbers: np.ndarray  # each one's place among all of the recording's windows
    is_event: BoolArray


@dataclass(frozen=True)
class Truth:
    duration: float
    events: tuple[TrueEvent, ...]
    watched: tuple[Span, ...]
    # Seconds that quick review picked. They can teach a model, and would flatter or wrong it in a test.
    reviewed: tuple[Span, ...] = ()

    @property
    def key_events(self) -> list[TrueEvent]:
        return [event for event in self.events if event.is_key]

    def known(self, *, with_reviewed: bool) -> list[Span]:
        return merged([*self.watched, *(self.reviewed if with_reviewed else ())])

    def were_watched(self, times: Sequence[float]) -> BoolArray:
        edges = np.ravel(self.watched)
        before, through = np.searchsorted(edges, times, "left"), np.searchsorted(edges, times, "right")
        is_inside_or_on_an_edge: BoolArray = (through % 2 == 1) | (through > before)
        return is_inside_or_on_an_edge

    def windows(self, window_seconds: int, *, with_reviewed: bool = False) -> Windows:
        edges = window_edges(self.duration, window_seconds)
        lengths = edges[:, 1] - edges[:, 0]
        unwatched = lengths - seconds_covered(edges, self.known(with_reviewed=with_reviewed))
        numbers = np.flatnonzero((unwatched <= _UNWATCHED_SLIVER_SECONDS) & (unwatched < lengths))
        return Windows(edges[numbers], numbers, hold_events(edges, self.key_events)[numbers])


def window_edges(duration: float, window_seconds: int) -> FloatArray:
    """Return each window's start and end: (windows, 2). The last may be short, but a mere sliver is not a window."""
    count = max(math.floor((duration - _SHORTEST_LAST_WINDOW_SECONDS) / window_seconds) + 1, 1)
    starts = np.arange(count, dtype=float) * window_seconds
    return np.stack([starts, np.minimum(starts + window_seconds, duration)], axis=1)


def seconds_covered(edges: FloatArray, spans: Iterable[Sequence[float]]) -> FloatArray:
    """Return how much of each (start, end) row lies inside the spans."""
    joined = np.reshape(merged(spans), (-1, 2))
    if not joined.size:
        return np.zeros(len(edges))
    before = np.cumsum(joined[:, 1] - joined[:, 0])
    so_far = np.interp(edges, joined.ravel(), np.stack([np.append(0, before[:-1]), before], axis=1).ravel())
    covered: FloatArray = so_far[:, 1] - so_far[:, 0]
    return covered


def hold_events(edges: FloatArray, events: Sequence[TrueEvent]) -> BoolArray:
    """Say of each of a recording's windows whether it holds an event's time or is half covered by events."""
    covered = seconds_covered(edges, [(event.start, event.end) for event in events])
    holds: BoolArray = covered >= (edges[:, 1] - edges[:, 0]) / 2 - 1e-6
    holds[np.searchsorted(edges[1:, 0], [event.time for event in events], "right")] = True
    return holds
