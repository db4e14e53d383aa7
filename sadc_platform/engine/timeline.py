"""Match time: the parts of a match laid end to end."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate


@dataclass(frozen=True)
class Timeline:
    part_durations: tuple[float, ...]

    @cached_property
    def part_starts(self) -> tuple[float, ...]:
        return (0.0, *accumulate(self.part_durations[:-1]))

    @property
    def duration(self) -> float:
        return sum(self.part_durations)

    def locate(self, seconds: float) -> tuple[int, float]:
        """Return the part that holds a match time, and the seconds into that part."""
        part = max(bisect_right(self.part_starts, seconds) - 1, 0)
        return part, seconds - self.part_starts[part]

    def join(self, times_by_part: Iterable[Sequence[float]]) -> list[float]:
        """Turn each part's own times, such as its keyframes, into one list in match time."""
        parts = zip(times_by_part, self.part_starts, self.part_durations, strict=True)
        return [start + time for times, start, duration in parts for time in times if time < duration]


def format_time(seconds: float) -> str:
    """Write a time as people read it: 7:32 or 1:07:32."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
