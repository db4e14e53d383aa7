"""Moving rows between match time and seconds since a period's kick-off."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.formats.rows import read_text
from sadc_platform.engine.formats.text import quote
from sadc_platform.engine.timeline import format_time

USUAL_KICK_OFFS = (0.0, 45 * 60.0)


def read_period(value: object) -> int:
    text = read_text(value).removesuffix(".0")
    if not (len(text) <= 2 and text.isdecimal() and int(text) > 0):
        raise BadInputError(f"{quote(text)} is not the number of a half, such as 1 or 2.")
    return int(text)


def needs_kick_offs(labels: Sequence[Label], *, by_period: bool) -> bool:
    """Whether some row knows its period, and has to move to be written by period, or else in match time."""
    return any(label.from_period if by_period else label.period for label in labels)


def to_match_time(labels: Sequence[Label], kick_offs: Sequence[float]) -> list[Label]:
    return [
        replace(_shift(label, _kick_off(label.period, kick_offs)), period=None, from_period=label.period)
        if label.period
        else label
        for label in labels
    ]


def to_period_time(labels: Sequence[Label], kick_offs: Sequence[float]) -> list[Label]:
    """A row that starts before its period's kick-off is cut there, and a `No event` row may be cut to nothing."""
    return [
        label if label.period else _into_period(label, kick_offs)
        for label in labels
        if label.period or label.label != NO_EVENT or label.end > kick_offs[0]
    ]


def _into_period(label: Label, kick_offs: Sequence[float]) -> Label:
    period = label.from_period or max(bisect_right(kick_offs, label.moment), 1)
    kick_off = _kick_off(period, kick_offs)
    if label.end < round(kick_off, 6):
        raise BadInputError(
            f"{quote(label.label)} at {format_time(label.moment)} is before half {period} kicks off at "
            f"{format_time(kick_off)}, and this format cannot hold that. Give an earlier kick-off."
        )
    return replace(_shift(label, -kick_off), period=period, from_period=None)


def _kick_off(period: int, kick_offs: Sequence[float]) -> float:
    if period > len(kick_offs):
        raise BadInputError(f"Some events are in period {period}. Give a kick-off time for each period up to that.")
    return kick_offs[period - 1]


def _shift(label: Label, seconds: float) -> Label:
    def moved(time: float) -> float:
        return max(0.0, round(time + seconds, 6))

    time = None if label.time is None else moved(label.time)
    return replace(label, start=moved(label.start), end=moved(label.end), time=time)
