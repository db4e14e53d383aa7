"""A referee's whistle: a narrow, steady tone between 2 and 4.6 kHz."""

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray, running_mean, true_runs
from sadc_platform.engine.features.frames import FRAME_RATE
from sadc_platform.engine.features.mel import bands_between

WHISTLE_BANDS = bands_between(2000, 4600)
VOICE_BANDS = bands_between(400, 1600)

ABOVE_BACKGROUND_DB = 10
ABOVE_NEIGHBOURS_DB = 9
SHORTEST_SECONDS = 0.15
LONGEST_SECONDS = 4
ONE_SIGNAL_WITHIN_SECONDS = 0.6


def whistling(rise_db: FloatArray) -> BoolArray:
    """Say which frames hold a whistle's tone: (frames, bands) -> (frames,)."""
    rise_db = running_mean(rise_db, 2)
    band = WHISTLE_BANDS.start + rise_db[:, WHISTLE_BANDS].argmax(axis=1)
    rows = np.arange(len(rise_db))
    tone_db = rise_db[rows, band]
    # Whistles with several chambers are up to four bands wide, so the neighbours are taken beyond that.
    below_db, above_db = (
        rise_db[rows[:, None], band[:, None] + side * np.arange(4, 8)].mean(axis=1) for side in (-1, 1)
    )
    is_whistle: BoolArray = (
        (tone_db > ABOVE_BACKGROUND_DB)
        & (tone_db - np.maximum(below_db, above_db) > ABOVE_NEIGHBOURS_DB)
        # A shouted vowel can peak up here too, but never without its lower harmonics.
        & (rise_db[:, VOICE_BANDS].max(axis=1) < 0.6 * tone_db)
        & (np.abs(np.diff(band, prepend=band[:1])) <= 4)
    )
    return is_whistle


def whistle_times(is_whistle: BoolArray) -> tuple[float, ...]:
    """Return when each signal begins. Quick repeated blasts are one signal."""
    times, last_end = [], -np.inf
    for first, end in true_runs(is_whistle):
        if SHORTEST_SECONDS < (end - first) / FRAME_RATE <= LONGEST_SECONDS:
            if first - last_end > ONE_SIGNAL_WITHIN_SECONDS * FRAME_RATE:
                times.append(first / FRAME_RATE)
            last_end = end
    return tuple(times)
