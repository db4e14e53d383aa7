"""Choose the clips of a reel."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sadc_platform.engine.detectors.moment import SHORTEST_REACTION_SECONDS, Moment
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span, merged, seconds_in, without
from sadc_platform.engine.timeline import Timeline

SHORTEST_REEL_SECONDS = 5
LONGEST_REEL_SECONDS = 1800

# A short reel trims its clips so that it still shows several moments, but not below this.
SHORT_CLIP_SECONDS = 14
SHORTEST_CLIP_SECONDS = 7
SHORTEST_BUILD_UP_SECONDS = 3
LARGEST_SHIFT_SECONDS = 5
# A copied clip can end anywhere, so its end is not worth moving far.
LARGEST_END_SHIFT_SECONDS = 1.5

_SLACK_SECONDS = 0.1

Match = TypeVar("Match", bound=Hashable)
Key = TypeVar("Key")


@dataclass(frozen=True, order=True)
class Clip:
    start: float
    end: float


@dataclass(frozen=True)
class Candidate(Generic[Match, Key]):
    """A moment that may go in a reel. `match` and `key` are the caller's own names for its match and for it."""

    match: Match
    key: Key
    moment: Moment


@dataclass(frozen=True)
class ChosenClip(Generic[Match, Key]):
    """A clip in match time, with every candidate whose moment it shows, best first."""

    match: Match
    clip: Clip
    candidates: tuple[Candidate[Match, Key], ...]


def choose_clips(
    candidates: Sequence[Candidate[Match, Key]],
    length_seconds: float,
    *,
    keyframes: Mapping[Match, Sequence[float]] | None = None,
) -> list[ChosenClip[Match, Key]]:
    """Return clips of the best candidates that fit the length, with overlaps merged.

    No candidate gives way to several worse ones. Matches keep the order in which they first appear, and clips are in
    match order. `keyframes` are each match's, rising and in match time; edges move onto those that are near.
    """
    if not 0 < length_seconds < math.inf:
        raise BadInputError("A reel's length must be more than 0 seconds.")
    spans: dict[Match, list[Span]] = {candidate.match: [] for candidate in candidates}
    ranked = sorted(candidates, key=lambda candidate: -candidate.moment.score)
    room = length_seconds
    for candidate in ranked:
        taken, clean = spans[candidate.match], (keyframes or {}).get(candidate.match, ())
        longest = max(length_seconds / 4, SHORT_CLIP_SECONDS)
        span = _around(candidate.moment, longest, math.inf, clean)
        # What is in the reel already costs nothing, so a neighbour of a chosen moment may fit when no other would.
        if seconds_in(without([span], taken)) > room:
            is_first = room == length_seconds
            span = _around(candidate.moment, min(longest, room), room, clean)
            # A few more seconds are not worth encoding the whole reel again.
            spoils_the_copy = clean and span[0] not in clean and room < SHORT_CLIP_SECONDS
            if not is_first and (room < SHORTEST_CLIP_SECONDS or spoils_the_copy):
                continue
        room -= seconds_in(without([span], taken))
        spans[candidate.match] = merged([*taken, span])
    by_match = defaultdict(list)
    for candidate in ranked:
        by_match[candidate.match].append(candidate)
    return [
        ChosenClip(match, Clip(*span), tuple(each for each in by_match[match] if _shows(span, each)))
        for match, taken in spans.items()
        for span in taken
    ]


def suggest_clip(moment: Moment, keyframes: Sequence[float] = ()) -> Clip:
    """Return the whole of one moment, with its edges on keyframes where those are near."""
    return Clip(*_around(moment, math.inf, math.inf, keyframes))


def split_at_joins(clip: Clip, timeline: Timeline) -> Iterator[tuple[int, Clip]]:
    """Yield each part that a clip touches, with the piece of it in that part's own time."""
    for part, (offset, duration) in enumerate(zip(timeline.part_starts, timeline.part_durations, strict=True)):
        piece = Clip(max(clip.start - offset, 0), min(clip.end - offset, duration))
        if piece.end - piece.start > 0.05:
            yield part, piece


def check_clips(times_by_clip: Sequence[Sequence[Span]]) -> None:
    """Raise `BadInputError` unless there are clips, and each has pieces with a (start, end) that could be cut."""
    if not times_by_clip:
        raise BadInputError("The reel has no clips.")
    for number, times in enumerate(times_by_clip, 1):
        if not times or not all(0 <= start < end < math.inf for start, end in times):
            raise BadInputError(f"Clip {number} must start within its recording and end after it starts.")


def total_seconds(clips: Iterable[Clip]) -> float:
    return sum(clip.end - clip.start for clip in clips)


def _around(moment: Moment, longest: float, room: float, keyframes: Sequence[float]) -> Span:
    """Show about `longest` seconds of a moment, and never more than `room`."""
    reaction = min(moment.end - moment.time, 0.45 * longest)
    start = max(moment.start, moment.time - min(longest - reaction, 0.7 * longest), 0)
    least_end = min(moment.end, moment.time + SHORTEST_REACTION_SECONDS)
    earliest = max(start - LARGEST_SHIFT_SECONDS, least_end - room)
    latest = min(start + LARGEST_SHIFT_SECONDS, max(start + _SLACK_SECONDS, moment.time - SHORTEST_BUILD_UP_SECONDS))
    start = _nearest(keyframes, start, earliest, latest)
    end = min(max(min(moment.end, max(start + longest, least_end)), start + _SLACK_SECONDS), start + room)
    earliest = max(end - LARGEST_END_SHIFT_SECONDS, least_end, start + _SLACK_SECONDS, moment.time + _SLACK_SECONDS)
    return start, _nearest(keyframes, end, earliest, min(end + LARGEST_END_SHIFT_SECONDS, start + room))


def _nearest(keyframes: Sequence[float], wanted: float, earliest: float, latest: float) -> float:
    usable = keyframes[bisect_left(keyframes, earliest) : bisect_right(keyframes, latest)]
    return min(usable, key=lambda time: abs(time - wanted), default=wanted)


def _shows(span: Span, candidate: Candidate[Match, Key]) -> bool:
    return span[0] - _SLACK_SECONDS <= candidate.moment.time <= span[1]
