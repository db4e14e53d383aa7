"""Plain loudness, as highlight scripts use it. Reports show it as a baseline."""

from collections.abc import Sequence

import numpy as np

from sadc_platform.engine.arrays import FloatArray, running_mean
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.lessons import Example
from sadc_platform.engine.detectors.ranking import find_moments, log_odds_of, strength_of, to_score
from sadc_platform.engine.detectors.window_scores import fit_scores
from sadc_platform.engine.features.frames import FRAME_RATE

NAME = "loudness"

USUAL_THRESHOLD_DB = 6.0
_DB_PER_LOG_ODDS = 3


def level_db(hearing: Hearing) -> FloatArray:
    """Return each second's highest RMS over two seconds, above the recording's median: (seconds,)."""
    power = running_mean(10 ** (hearing.loudness_db / 10), 2 * FRAME_RATE)
    peaks: FloatArray = 10 * np.log10(np.maximum.reduceat(power, np.arange(0, len(power), FRAME_RATE)))
    return peaks


def fit_threshold_db(validation: Sequence[Example], window_seconds: int) -> float:
    return USUAL_THRESHOLD_DB + _DB_PER_LOG_ODDS * log_odds_of(fit_scores([detect], validation, window_seconds)[0])


def detect(hearing: Hearing, threshold_db: float = USUAL_THRESHOLD_DB) -> Detection:
    duration, strength = hearing.features.duration, strength_of((level_db(hearing) - threshold_db) / _DB_PER_LOG_ODDS)
    return Detection(NAME, duration, to_score(strength), find_moments(strength, rate=1, duration=duration), ())
