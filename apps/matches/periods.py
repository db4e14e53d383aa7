"""A match's periods of play, and the clock that they give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from uuid import UUID

from django.db import transaction

from apps.matches.models import Match, Period
from sadc_platform.engine.clock import HALF_MINUTES, check_periods, match_clock
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span, merged
from sadc_platform.locks import take_turn

HALF_LENGTHS_MINUTES = range(1, 61)


@dataclass(frozen=True)
class Clock:
    periods: list[Span]
    # None until someone sets the periods. The whole recording then counts as play, and has no minutes.
    half_minutes: int | None

    def text(self, seconds: float) -> str:
        return match_clock(self.periods, seconds, half_minutes=self.half_minutes) or "" if self.half_minutes else ""

    def minutes(self) -> list[tuple[float, str]]:
        """Return each time at which the clock's text changes, with the new text, for a page to look up."""
        changes = {end: "" for _, end in self.periods}
        for start, end in self.periods:
            changes |= {
                start + at: self.text(min(start + at + 0.001, end)) for at in range(0, math.ceil(end - start), 60)
            }
        return sorted(changes.items()) if self.half_minutes else []

    def is_in_play(self, seconds: float) -> bool:
        return not self.half_minutes or any(start <= seconds <= end for start, end in self.periods)

    def in_play(self, spans: Sequence[Span]) -> list[Span]:
        if not self.half_minutes:
            return list(spans)
        return merged((max(start, first), min(end, last)) for start, end in spans for first, last in self.periods)


def clock_of(match: Match) -> Clock:
    starts = match.part_starts()
    return Clock([span_of(period, starts) for period in match.periods.all()], match.half_minutes)


def span_of(period: Period, part_starts: Mapping[UUID, float]) -> Span:
    return part_starts[period.start_part_id] + period.start_seconds, part_starts[
        period.end_part_id
    ] + period.end_seconds


def kick_offs(match: Match) -> list[float]:
    return [start for start, _ in clock_of(match).periods]


def set_periods(match: Match, periods: Sequence[Span], *, half_minutes: int = HALF_MINUTES) -> None:
    """Start the match clock. What lies outside the periods stays out of moments, reels and datasets."""
    if half_minutes not in HALF_LENGTHS_MINUTES:
        raise BadInputError(f"A half lasts from 1 to {HALF_LENGTHS_MINUTES[-1]} minutes.")
    check_periods(periods, match.duration)
    store_periods(match, periods, half_minutes)


def set_kick_offs(match: Match, times: Sequence[float]) -> None:
    """Take kick-offs from a label file, unless someone has set the clock. Each period runs to the next."""
    if not match.half_minutes:
        store_periods(match, list(pairwise([*times, match.duration])), HALF_MINUTES)


def clear_periods(match: Match) -> None:
    store_periods(match, [(0, match.duration)], None)


@transaction.atomic
def store_periods(match: Match, periods: Sequence[Span], half_minutes: int | None) -> None:
    take_turn(match.team_id)
    Period.objects.filter(match=match).delete()
    for number, (start, end) in enumerate(periods, 1):
        # A period that ends on a join ends in the part before it, wherever that part is later moved to.
        (start_part, start_offset), (end_part, end_offset) = match.locate(start), match.locate(end - 0.001)
        Period.objects.create(
            match=match,
            number=number,
            start_part=start_part,
            start_seconds=start - start_offset,
            end_part=end_part,
            end_seconds=end - end_offset,
        )
    match.half_minutes = half_minutes
    match.save(update_fields=["half_minutes"])
