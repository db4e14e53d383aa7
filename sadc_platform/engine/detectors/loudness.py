"""Plain loudness, as highlight scripts use it. Reports show it as a baseline."""

from collections.abc import Sequence

import numpy as np

from sadc_platform.engine.arrays import FloatArray, running_mean
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.lessons import Example, fit_thresholds
from sadc_platform.engine.detectors.ranking import find_moments, strength_of, to_score
from sadc_platform.engine.features.frames import FRAME_RATE

NAME = "loudness"

USUAL_THRESHOLD_DB = 6.0


def level_db(hearing: Hearing) -> FloatArray:
    """Return each second's highest RMS over two seconds, above the recording's median: (seconds,)."""
    power = running_mean(10 ** (hearing.loudness_db / 10), 2 * FRAME_RATE)
    peaks: FloatArray = 10 * np.log10(np.maximum.reduceat(power, np.arange(0, len(power), FRAME_RATE)))
    return peaks


def fit_threshold_db(validation: Sequence[Example], window_seconds: int) -> float:
    return fit_thresholds([level_db], validation, window_seconds, usual=USUAL_THRESHOLD_DB)[0]


def detect(hearing: Hearing, threshold_db: float) -> Detection:
    duration, strength = hearing.features.duration, strength_of((level_db(hearing) - threshold_db) / 3)
    return Detection(NAME, duration, to_score(strength), find_moments(strength, rate=1, duration=duration), ())
