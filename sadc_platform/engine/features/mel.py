"""The mel filter bank.

librosa makes it, and it ships as a file: importing librosa takes longer than analysing half a match, and stored
features must not change with librosa's version. `tests/engine/features/test_mel.py` holds the recipe.
"""

from pathlib import Path

import numpy as np

from sadc_platform.engine.arrays import FloatArray

with np.load(Path(__file__).with_name("mel_filters.npz")) as _file:
    MEL_FILTERS: FloatArray = _file["filters"]  # (bands, FFT bins)
    BAND_CENTRES_HZ: FloatArray = _file["centres_hz"]


def bands_between(low_hz: float, high_hz: float) -> slice:
    return slice(*np.searchsorted(BAND_CENTRES_HZ, [low_hz, high_hz]).tolist())
