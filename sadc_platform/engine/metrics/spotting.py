"""SoccerNet's average precision for timed events. `docs/reports.md` gives the definition."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

TOLERANCES = {"loose": range(5, 61, 5), "tight": range(1, 6)}

_STEPS_PER_SECOND = 2
_THRESHOLDS = np.linspace(0, 1, 200)
_RECALLS = np.arange(11) / 10


@dataclass(frozen=True)
class Spot:
    label: str
    time: float
    score: float = 1.0


@dataclass(frozen=True)
class Spotted:
    """The true and the predicted events of one recording, or of one half."""

    true: Sequence[Spot]
    predicted: Sequence[Spot]


@dataclass(frozen=True)
class _Track:
    """One label in one recording, in half-second steps."""

    true_steps: list[int]
    steps: list[int]
    scores: list[float]


def average_precisions(recordings: Iterable[Spotted]) -> dict[str, dict[str, float]]:
    """Return the loose and the tight figure for every label that is either true or predicted somewhere."""
    tracks = defaultdict(list)
    for recording in recordings:
        true, predicted = _by_label(recording.true), _by_label(recording.predicted)
        for label in true | predicted:
            steps = sorted(predicted[label])
            tracks[label].append(_Track(sorted(true[label]), steps, [predicted[label][step] for step in steps]))
    return {
        label: {
            name: float(np.trapezoid([_average_precision(some, each) for each in seconds])) / (len(seconds) - 1)
            for name, seconds in TOLERANCES.items()
        }
        for label, some in sorted(tracks.items())
    }


def mean_over_labels(by_label: dict[str, dict[str, float]]) -> dict[str, float]:
    return {name: sum(each[name] for each in by_label.values()) / max(len(by_label), 1) for name in TOLERANCES}


def _by_label(spots: Iterable[Spot]) -> defaultdict[str, dict[int, float]]:
    found = defaultdict[str, dict[int, float]](dict)
    for spot in spots:
        scores, step = found[spot.label], int(spot.time * _STEPS_PER_SECOND)
        scores[step] = max(spot.score, scores.get(step, spot.score))
    return found


def _average_precision(tracks: Sequence[_Track], tolerance_seconds: int) -> float:
    true_count = sum(len(track.true_steps) for track in tracks)
    hit_scores = np.sort([score for track in tracks for score in _hit_scores(track, tolerance_seconds)])
    all_scores = np.sort([score for track in tracks for score in track.scores])
    hits, kept = (len(scores) - np.searchsorted(scores, _THRESHOLDS) for scores in (hit_scores, all_scores))
    precision, recall = hits / np.maximum(kept, 1), hits / max(true_count, 1)
    return float(np.mean([precision[recall >= least].max(initial=0) for least in _RECALLS]))


def _hit_scores(track: _Track, tolerance_seconds: int) -> list[float]:
    reach, used = tolerance_seconds * _STEPS_PER_SECOND / 2, set[int]()
    for step in track.true_steps:
        near = range(bisect_left(track.steps, step - reach), bisect_right(track.steps, step + reach))
        if free := [at for at in near if at not in used]:
            used.add(max(free, key=track.scores.__getitem__))
    return [track.scores[at] for at in used]
