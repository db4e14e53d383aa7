"""Cuts as whole frames."""

from collections import Counter
from fractions import Fraction

from sadc_platform.engine.timelines.cut_list import Cut, CutList

_NTSC = Fraction(1000, 1001)
_EDITING_RATES = (*map(Fraction, (24, 25, 30, 50, 60)), 24 * _NTSC, 30 * _NTSC, 60 * _NTSC)
_RATE_FOR_SOUND = Fraction(25)


def editing_rate(rate: Fraction) -> Fraction:
    """Return the nearest rate that has a timecode. A phone's average of 29.83 has none."""
    return min(_EDITING_RATES, key=lambda known: abs(known - rate))


def sequence_rate(cut_list: CutList) -> Fraction:
    """Return the rate of most of the reel's cuts."""
    rates = Counter(editing_rate(cut.source.frame_rate) for _, cut in cut_list.cuts if cut.source.frame_rate)
    return max(rates, key=rates.__getitem__, default=_RATE_FOR_SOUND)


def cut_frames(cut: Cut, rate: Fraction) -> range:
    first = round(cut.start * rate)
    return range(first, max(round(cut.end * rate), first + 1))


def source_frames(cut: Cut, rate: Fraction) -> range:
    """Return all the frames of a cut's source. Rounding must not leave the cut outside them."""
    return range(max(round(cut.source.duration * rate), cut_frames(cut, rate).stop))


def is_drop_frame(rate: Fraction) -> bool:
    return rate in (30 * _NTSC, 60 * _NTSC)


def timecode(frame: int, rate: Fraction) -> str:
    """Drop-frame timecode keeps up with the clock by skipping the first numbers of nine minutes in ten."""
    per_second = round(rate)
    if is_drop_frame(rate):
        skipped = per_second // 15
        tens, rest = divmod(frame, 600 * per_second - 9 * skipped)
        frame += skipped * (9 * tens + max(rest - skipped, 0) // (60 * per_second - skipped))
    seconds, frames = divmod(frame, per_second)
    mark = ";" if is_drop_frame(rate) else ":"
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}{frames:02}"
