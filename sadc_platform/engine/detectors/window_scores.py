"""Read a detection by the window, as the paper's reports do, and fit a threshold to windows."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.lessons import Example
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.detectors.ranking import WEAKEST_SCORE
from sadc_platform.engine.metrics.thresholds import choose_threshold
from sadc_platform.engine.truth import window_edges


def window_scores(detection: Detection, window_seconds: int) -> FloatArray:
    """Return each window's highest score: (windows,).

    As with labels, a reaction belongs to the window in which it begins, and to the next only if it fills half of it.
    """
    scores, onsets = detection.scores.astype(float), sorted(moment.time for moment in detection.moments)
    edges, is_raised = window_edges(detection.duration, window_seconds), detection.scores >= WEAKEST_SCORE
    for start, end in edges[1:].astype(int).tolist():
        if is_raised[start - 1]:
            next_onset = int([*onsets[bisect_left(onsets, start) :][:1], end][0])
            spill = int(np.argmin([*is_raised[start : min(next_onset, end)], False]))
            if spill < (end - start) / 2:
                scores[start : start + spill] = 0
    return np.maximum.reduceat(scores, edges[:, 0].astype(int))


def fit_scores(
    detectors: Sequence[Callable[[Hearing], Detection]], validation: Sequence[Example], window_seconds: int
) -> list[float]:
    """Return, for each detector, the score from which a window should count, to suit the validation windows."""
    is_event, scores = [], []
    for example in validation:
        hearing, windows = example.hear(), example.truth.windows(window_seconds)
        is_event += windows.is_event.tolist()
        scores.append([window_scores(detect(hearing), window_seconds)[windows.numbers] for detect in detectors])
    if len(set(is_event)) < 2:
        return [DEFAULT_MIN_SCORE] * len(detectors)
    return [
        choose_threshold(np.array(is_event), np.concatenate(each), usual=DEFAULT_MIN_SCORE)
        for each in zip(*scores, strict=True)
    ]
