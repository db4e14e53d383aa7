"""The match clock: which minute of play a time in the recording is."""

from collections.abc import Sequence
from itertools import pairwise

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span
from sadc_platform.engine.timeline import format_time

HALF_MINUTES = 45
EXTRA_HALF_MINUTES = 15
SHOOT_OUT = "Pens"
# Two halves, two of extra time, and a shoot-out.
MOST_PERIODS = 5

LONGEST_STOPPAGE_MINUTES = 15


def match_clock(
    periods: Sequence[Span],
    seconds: float,
    *,
    half_minutes: int = HALF_MINUTES,
    extra_half_minutes: int = EXTRA_HALF_MINUTES,
) -> str | None:
    """Return a text such as 67' or 45+2', or None outside play. `periods` are (kick-off, end) in match time.

    The first minute is 1'. A lone period that is too long to be a half counts straight on.
    """
    playing = [number for number, (start, end) in enumerate(periods) if start <= seconds <= end]
    if not playing:
        return None
    # Where one period ends as the next begins, the moment is the later one's kick-off.
    number = playing[-1]
    lengths = (half_minutes, half_minutes, extra_half_minutes, extra_half_minutes)
    if number >= len(lengths):
        return SHOOT_OUT
    start, end = periods[number]
    minute = sum(lengths[:number]) + int((seconds - start) // 60) + 1
    full_time = sum(lengths[: number + 1])
    is_whole_match = len(periods) == 1 and end - start > (half_minutes + LONGEST_STOPPAGE_MINUTES) * 60
    return f"{minute}'" if minute <= full_time or is_whole_match else f"{full_time}+{minute - full_time}'"


def check_periods(periods: Sequence[Span], duration: float) -> None:
    """Raise `BadInputError` unless the periods follow each other within a match of this length."""
    if not 1 <= len(periods) <= MOST_PERIODS:
        raise BadInputError(f"A match has from 1 to {MOST_PERIODS} periods: two halves, extra time and a shoot-out.")
    for number, (start, end) in enumerate(periods, 1):
        if not start < end:
            raise BadInputError(f"Period {number} must end after its kick-off.")
        if start < 0 or end > duration + 0.001:
            raise BadInputError(f"Period {number} must lie within the recording, which lasts {format_time(duration)}.")
    for number, ((_, end), (start, _)) in enumerate(pairwise(periods), 1):
        if start < end:
            raise BadInputError(f"Period {number + 1} kicks off before period {number} ends at {format_time(end)}.")
