"""Choose the clips of a reel."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sadc_platform.engine.detectors.moment import SHORTEST_REACTION_SECONDS, Moment
from sadc_platform.engine.timeline import Timeline

SHORTEST_REEL_SECONDS = 5
LONGEST_REEL_SECONDS = 1800

# A short reel trims its clips so that it still shows several moments, but not below this.
SHORT_CLIP_SECONDS = 14
SHORTEST_CLIP_SECONDS = 7
SHORTEST_BUILD_UP_SECONDS = 3
LARGEST_SHIFT_SECONDS = 5


@dataclass(frozen=True, order=True)
class Clip:
    start: float
    end: float


def choose_clips(
    moments: Iterable[Moment], length_seconds: float, *, clean_starts: Callable[[float], Sequence[float]] = lambda _: ()
) -> list[Clip]:
    """Return clips of the best moments that fit the length, in match order and with overlaps merged.

    `clean_starts` gives the times near a wanted start at which a clip can begin without being encoded again.
    """
    clips: list[Clip] = []
    for moment in sorted(moments, key=lambda moment: -moment.score):
        room = length_seconds - total_seconds(clips)
        if clips and room < SHORTEST_CLIP_SECONDS:
            break
        longest = min(max(length_seconds / 4, SHORT_CLIP_SECONDS), room)
        reaction = min(moment.end - moment.time, 0.45 * longest)
        start = max(moment.start, moment.time - min(longest - reaction, 0.7 * longest))
        least_end = min(moment.end, moment.time + SHORTEST_REACTION_SECONDS)
        nearby = clean_starts(start)
        usable = [
            clean
            for clean in nearby
            if abs(clean - start) <= LARGEST_SHIFT_SECONDS
            and clean <= max(start + 0.1, moment.time - SHORTEST_BUILD_UP_SECONDS)
            and least_end - clean <= room
        ]
        if clips and nearby and not usable and room < SHORT_CLIP_SECONDS:
            # A few more seconds are not worth encoding the whole reel again.
            break
        start = min(usable, key=lambda clean: abs(clean - start), default=start)
        clips = _merged([*clips, Clip(start, min(moment.end, start + room, max(start + longest, least_end)))])
    return clips


def split_at_joins(clip: Clip, timeline: Timeline) -> Iterator[tuple[int, Clip]]:
    """Yield each part that a clip touches, with the piece of it in that part's own time."""
    for part, (offset, duration) in enumerate(zip(timeline.part_starts, timeline.part_durations, strict=True)):
        piece = Clip(max(clip.start - offset, 0), min(clip.end - offset, duration))
        if piece.end - piece.start > 0.05:
            yield part, piece


def total_seconds(clips: Iterable[Clip]) -> float:
    return sum(clip.end - clip.start for clip in clips)


def _merged(clips: list[Clip]) -> list[Clip]:
    merged: list[Clip] = []
    for clip in sorted(clips):
        if merged and clip.start <= merged[-1].end:
            merged[-1] = Clip(merged[-1].start, max(merged[-1].end, clip.end))
        else:
            merged.append(clip)
    return merged
