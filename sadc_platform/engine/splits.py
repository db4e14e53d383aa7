"""Share matches out between training, validation and testing, and say when that cannot work yet."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.kinds import SPOTTER, WINDOW_SECONDS, Settings
from sadc_platform.engine.spans import seconds_in
from sadc_platform.engine.truth import Truth

TRAIN, VALIDATION, TEST = "train", "validation", "test"

# In the order in which they get their first match.
SHARES = {TRAIN: 0.7, TEST: 0.15, VALIDATION: 0.15}

_COMPARED_SECONDS = range(60, 1801)
_SAME_SOUND_CORRELATION = 0.97

_EXCERPT_WINDOW_SECONDS = 10


@dataclass(frozen=True)
class Candidate:
    truth: Truth
    # Matches with the same sound have the same group.
    group: int
    side: str | None = None


def opening_of(scores: FloatArray) -> FloatArray:
    """Return as much of a score curve as is needed to know a copy of it."""
    return scores[: _COMPARED_SECONDS[-1]]


def group_equal_sound(keys: Sequence[str], scores: Sequence[FloatArray]) -> list[int]:
    """Number matches so that copies share a number: the same file, or one that opens with the same rise and fall."""
    curves = np.zeros((len(keys), _COMPARED_SECONDS[-1]), np.float32)
    for curve, each in zip(curves, scores, strict=True):
        if len(opening := opening_of(each)) in _COMPARED_SECONDS and opening.std() > 0:
            curve[: len(opening)] = (opening - opening.mean()) / (opening.std() * np.sqrt(len(opening)))
    first_with_key = dict[str, int]()
    groups = np.array([first_with_key.setdefault(key, number) for number, key in enumerate(keys)])
    comparable = np.flatnonzero(curves.any(axis=1))
    is_alike = curves[comparable] @ curves[comparable].T > _SAME_SOUND_CORRELATION
    for first, second in comparable[np.argwhere(np.triu(is_alike, 1))]:
        groups[groups == groups[second]] = groups[first]
    numbers: list[int] = groups.tolist()
    return numbers


def assign_sides(candidates: Sequence[Candidate]) -> list[str]:
    """Give a side to each match that has none. Those with and without events are shared out separately."""
    groups = defaultdict(list)
    for candidate in candidates:
        groups[candidate.group].append(candidate)
    watched = {group: max(seconds_in(each.truth.watched) for each in members) for group, members in groups.items()}
    kept = {group: [each.side for each in members if each.side] for group, members in groups.items()}
    filled, sides = defaultdict[bool, dict[str, float]](lambda: dict.fromkeys(SHARES, 0.0)), {}
    for group in sorted(groups, key=lambda group: (not kept[group], -round(watched[group] / 60))):
        seconds = filled[any(_has_watched_event(each.truth) for each in groups[group])]
        if kept[group]:
            side = safest_side(kept[group])
        elif not watched[group]:
            side = TRAIN
        else:
            side = min(SHARES, key=lambda side: seconds[side] and (seconds[side] + watched[group] / 2) / SHARES[side])
        sides[group] = side
        seconds[side] += watched[group] or 1
    return [sides[candidate.group] for candidate in candidates]


def safest_side(sides: Iterable[str]) -> str:
    """Return where sound that has been on several sides can go without spoiling a test."""
    return min(sides, key=[TRAIN, VALIDATION, TEST].index)


def _has_watched_event(truth: Truth) -> bool:
    return bool(truth.were_watched([event.time for event in truth.key_events]).any())


def class_balance(truths: Sequence[Truth], window_seconds: int, *, with_reviewed: bool) -> Counter[bool]:
    """Count windows by whether they hold an event."""
    kinds = [truth.windows(window_seconds, with_reviewed=with_reviewed).is_event for truth in truths]
    events = sum(int(np.count_nonzero(is_event)) for is_event in kinds)
    return +Counter({True: events, False: sum(map(len, kinds)) - events})


def usual_window_seconds(durations: Iterable[float]) -> int:
    """Return the paper's minute, unless most of the windows would be short clips padded out to it."""
    usual, durations = Settings.window_seconds, list(durations)
    # Longer than the paper's segments, and yet with so few minutes that each may hold an event.
    if durations and 2 * usual <= max(durations) < 10 * usual:
        usual = _EXCERPT_WINDOW_SECONDS
    lengths = [length for each in durations for length in [min(each, usual)] * max(int(each // usual), 1)]
    return max(round(statistics.median_low(lengths or [usual])), WINDOW_SECONDS[0])


def what_to_label_next(by_side: Mapping[str, Sequence[Truth]], settings: Settings) -> str:
    """Say what stands in the way of training, or return "" if nothing does."""
    count, seconds = sum(map(len, by_side.values())), settings.window_seconds
    if count < len(SHARES):
        return (
            "Training needs three labelled matches: one to learn from, one to choose settings on and one to test on. "
            f"{('None is', 'One is', 'Two are')[count]} labelled so far, so annotate or import labels for "
            f"{('three', 'two more', 'one more')[count]}."
        )
    if not any(truth.key_events for truths in by_side.values() for truth in truths):
        return "No key moment has been agreed yet. Mark the goals and chances in three of the labelled matches."
    longest = max(truth.duration for truth in by_side.get(TRAIN) or [Truth(seconds, (), ())])
    if settings.kind != SPOTTER and longest < seconds / 2:
        return (
            f"The recordings last {longest:.0f} s at most, so windows of {seconds} s would be mostly padding and "
            "unlike those of a match. Choose a shorter window."
        )
    for side, purpose in ((TRAIN, "training"), (VALIDATION, "validation"), (TEST, "test")):
        # The spotter learns from every known second, so it needs no whole window to train on.
        length = 1 if side == TRAIN and settings.kind == SPOTTER else seconds
        if obstacle := what_is_missing(by_side.get(side, ()), length, purpose, with_reviewed=side == TRAIN):
            return obstacle
    return ""


def what_is_missing(truths: Sequence[Truth], window_seconds: int, purpose: str, *, with_reviewed: bool = False) -> str:
    balance = Counter[bool]()
    for truth in truths:
        balance += class_balance([truth], window_seconds, with_reviewed=with_reviewed)
        if balance[True] and balance[False]:
            return ""
    if not truths:
        return (
            f"There is no {purpose} match. Watch and mark one more match that has key moments (quick review alone "
            "does not count, nor does a copy of another), or change the split."
        )
    if not balance:
        return (
            f"No {window_seconds} s window of the {purpose} matches was watched from end to end. Annotate a stretch "
            "of them in full, choose a shorter window, or change the split."
        )
    if not balance[True]:
        return f"The {purpose} matches have no key moment in a watched window. Mark some there, or change the split."
    return (
        f"Every watched window of the {purpose} matches holds a key moment. Label some ordinary play there too, "
        "choose a shorter window, or change the split."
    )
