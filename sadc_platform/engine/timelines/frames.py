"""Cuts as whole frames, in OpenTimelineIO's terms."""

from collections import Counter
from fractions import Fraction

from opentimelineio.opentime import RationalTime, TimeRange
from opentimelineio.schema import Clip, ExternalReference, Timeline, Track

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


def to_clip(cut: Cut, rate: Fraction, *, name: str, url: str) -> Clip:
    first = round(cut.start * rate)
    end = max(round(cut.end * rate), first + 1)
    whole = _range(0, max(round(cut.source.duration * rate), end), rate)
    return Clip(name, ExternalReference(url, whole), _range(first, end, rate))


def to_timeline(name: str, rate: Fraction, *tracks: Track) -> Timeline:
    return Timeline(name, list(tracks), global_start_time=RationalTime(0, float(rate)))


def _range(first: int, end: int, rate: Fraction) -> TimeRange:
    return TimeRange(RationalTime(first, float(rate)), RationalTime(end - first, float(rate)))
