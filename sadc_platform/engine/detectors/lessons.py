"""What training is given, and what it tells its caller on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.metrics.thresholds import choose_threshold
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.truth import Truth, peak_per_window


@dataclass(frozen=True)
class Example:
    """One labelled match. Its sound is opened when it is wanted, so that only one match is in memory at a time."""

    hear: Callable[[], Hearing]
    truth: Truth


@dataclass(frozen=True)
class Epoch:
    """Both classes count alike in these figures, however rare events are."""

    number: int
    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True)
class Lesson:
    settings: Settings
    training: Sequence[Example]
    validation: Sequence[Example]
    # Begins a named stage that covers a share of the work, from a start to an end.
    stage: Callable[[str, float, float], Progress] = lambda *_: ignore_progress
    on_epoch: Callable[[Epoch], None] = lambda _: None


def fit_thresholds(
    curves: Sequence[Callable[[Hearing], FloatArray]],
    validation: Sequence[Example],
    window_seconds: int,
    *,
    usual: float,
) -> list[float]:
    """Return, for each way of scoring seconds, the threshold that suits the validation windows."""
    is_event, peaks = [], []
    for example in validation:
        hearing, windows = example.hear(), example.truth.windows(window_seconds)
        by_window = [peak_per_window(curve(hearing), example.truth.duration, window_seconds) for curve in curves]
        is_event += windows.is_event.tolist()
        peaks.append(np.array(by_window)[:, windows.numbers])
    if len(set(is_event)) < 2:
        return [usual] * len(curves)
    return [choose_threshold(np.array(is_event), each, usual=usual) for each in np.concatenate(peaks, axis=1)]
