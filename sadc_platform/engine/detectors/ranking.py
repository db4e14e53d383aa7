"""Turn a curve of strengths into scores and ranked moments. Every detector shares this step."""

import math
from itertools import pairwise

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.moment import SHORTEST_REACTION_SECONDS, Moment

WEAKEST_SCORE = 0.36

BUILD_UP_SECONDS = 10
LONGEST_REACTION_SECONDS = 30

# A reaction has died down, and the next peak is a moment of its own, below this share of its peak.
DIED_DOWN = 0.45


def to_score(strength: FloatArray) -> FloatArray:
    """Map strengths from 0 up to scores below 1. A strength of 1 scores 0.5, and no two strengths share a score."""
    return strength / (strength + 1)


def rescaled(scores: FloatArray, threshold: float) -> FloatArray:
    """Move scores, keeping their order, so that `threshold` becomes 0.5."""
    moved: FloatArray = scores * (1 - threshold) / (scores * (1 - threshold) + threshold * (1 - scores))
    return moved


def strength_of(log_odds: FloatArray) -> FloatArray:
    """Even odds have a strength of 1. Unlike a probability, a strength still ranks answers that are all but sure."""
    strength: FloatArray = np.logaddexp(0, log_odds) / math.log(2)
    return strength


def log_odds_of(score: float) -> float:
    """Undo `strength_of` and `to_score`."""
    score = min(max(score, 1e-6), 0.99)
    return math.log(2 ** (score / (1 - score)) - 1)


def scores_per_second(strength: FloatArray, *, rate: int) -> FloatArray:
    starts = np.arange(0, len(strength), rate)
    return to_score(np.add.reduceat(strength, starts) / np.diff(starts, append=len(strength)))


def find_moments(strength: FloatArray, *, rate: int, duration: float) -> tuple[Moment, ...]:
    """Return the moments in a curve with `rate` values a second, best first."""
    scores = scores_per_second(strength, rate=rate)
    peaks = [peak for peak in _local_peaks(strength) if _stands_alone(strength, peak, rate)]
    valleys = [left + int(strength[left:right].argmin()) for left, right in pairwise(peaks)]
    reach = LONGEST_REACTION_SECONDS * rate
    moments = []
    for peak, (first, last) in zip(peaks, pairwise([0, *valleys, len(strength)]), strict=False):
        first, last = max(first, peak - reach), min(last, peak + reach)
        quiet = first + np.flatnonzero(strength[first:last] < DIED_DOWN * strength[peak])
        rise_from = max(quiet[quiet < peak].max(initial=first) - rate, first)
        time = min(_onset(strength, rise_from, peak, rate) / rate, duration)
        reaction = np.clip(
            quiet[quiet > peak].min(initial=last) / rate + 1 - time, SHORTEST_REACTION_SECONDS, LONGEST_REACTION_SECONDS
        )
        end = min(round(max(time + float(reaction), peak / rate + 1), 2), math.floor(duration * 1000) / 1000)
        score = float(scores[min(int(time), peak // rate) : math.ceil(end)].max())
        moments.append(Moment(time, round(max(time - BUILD_UP_SECONDS, 0), 2), end, score))
    return tuple(sorted(moments, key=lambda moment: -moment.score))


def _local_peaks(strength: FloatArray) -> list[int]:
    padded = np.pad(strength, 1)
    peaks: list[int] = np.flatnonzero(
        (to_score(strength) >= WEAKEST_SCORE) & (strength > padded[:-2]) & (strength >= padded[2:])
    ).tolist()
    return peaks


def _stands_alone(strength: FloatArray, peak: int, rate: int) -> bool:
    """Say whether the sound dies down between this peak and any higher one nearby."""
    reach, height = LONGEST_REACTION_SECONDS * rate, strength[peak]
    before = strength[max(peak - reach, 0) : peak][::-1]
    after = strength[peak + 1 : peak + reach]
    for side, is_higher in ((before, before >= height), (after, after > height)):
        if is_higher.any():
            between = side[: is_higher.argmax()]
            if len(between) < SHORTEST_REACTION_SECONDS * rate or between.min() > DIED_DOWN * height:
                return False
    return True


def _onset(strength: FloatArray, first: int, peak: int, rate: int) -> int:
    """Return where the curve climbs most steeply on its way to the peak, favouring climbs that end high."""
    places = np.arange(first, peak + 1)
    half = math.ceil(0.7 * rate)
    after = strength[np.minimum(places + half, len(strength) - 1)]
    climb = after - strength[np.maximum(places - half, 0)]
    return int(places[(climb * after**1.5).argmax()])
