"""Waveform and spectrogram at any zoom, in small tiles, so that a page never loads a whole match's sound."""

import numpy as np

from sadc_platform.engine.arrays import ByteArray
from sadc_platform.engine.features.frames import MEL_BANDS, STEPS_PER_DB, Frames, to_db

TILE_COLUMNS = 256
COARSEST_LEVEL = 12

# The spectrogram shows each band against its usual level in this match, over this range.
SHOWN_DB = (-9, 21)


def tile(frames: Frames, level: int, index: int) -> ByteArray:
    """Return (columns, 1 + bands) of 0 to 255: waveform height, then brightness. A column is 2**level frames."""
    width = 2**level
    shown = frames[index * TILE_COLUMNS * width : (index + 1) * TILE_COLUMNS * width]
    sample = frames[:: len(frames) // 1000 + 1]
    sample = sample[sample["peak"] > 0]
    if not len(shown) or not len(sample):
        return np.zeros((-(-len(shown) // width), 1 + MEL_BANDS), np.uint8)
    starts = np.arange(0, len(shown), width)

    full_height_db = np.quantile(to_db(sample["peak"]), 0.998) + 1
    heights = 10 ** ((to_db(np.maximum.reduceat(shown["peak"], starts)) - full_height_db) / 20)

    means = np.stack([shown["mel"][start : start + width].mean(axis=0, dtype=np.float32) for start in starts])
    rise_db = (means - np.median(sample["mel"], axis=0)) / STEPS_PER_DB
    brightness = (rise_db - SHOWN_DB[0]) / (SHOWN_DB[1] - SHOWN_DB[0])
    return np.asarray(np.column_stack([heights, brightness]).clip(0, 1) * 255, np.uint8)
