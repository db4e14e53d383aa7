"""A window of sound as a picture. Training, inference and dataset downloads all draw theirs here."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from matplotlib import colormaps
from PIL import Image

from sadc_platform.engine.arrays import ByteArray, FloatArray
from sadc_platform.engine.features.background import Background
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS, Features, to_db
from sadc_platform.engine.truth import window_edges

# Stored models depend on every pixel. To draw differently, add a recipe.
SIDE = 256
RISE_RANGE_DB = (-10, 20)
MEL_RANGE_DB = 80
MFCC_COUNT = 20


def draw_windows(features: Features, background: Background, window_seconds: int, recipe: str) -> Iterator[ByteArray]:
    """Yield a picture of each window: (SIDE, SIDE, 3), with time to the right and the lowest band at the bottom."""
    length = window_seconds * FRAME_RATE
    for start in window_edges(features.duration, window_seconds)[:, 0].astype(int) * FRAME_RATE:
        if recipe == "relative-mel":
            rise_db = background.rise_db(features.frames, start, start + length)
            yield _paint(_filled(rise_db, length, np.zeros(MEL_BANDS)), *RISE_RANGE_DB, "magma")
            continue
        mel_db = to_db(features.frames["mel"][start : start + length])
        mel_db = np.maximum(_filled(mel_db, length, np.median(mel_db, axis=0)), mel_db.max() - MEL_RANGE_DB)
        values, colours = (mfcc(mel_db), "coolwarm") if recipe == "mfcc" else (mel_db, "magma")
        yield _paint(values, float(values.min()), float(values.max()), colours)


def mfcc(mel_db: FloatArray) -> FloatArray:
    """Return the cepstral coefficients, as librosa does: (frames, bands) -> (frames, MFCC_COUNT)."""
    basis = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(MFCC_COUNT)))
    coefficients: FloatArray = mel_db @ (basis / np.linalg.norm(basis, axis=0))
    return coefficients


def _filled(values: FloatArray, length: int, usual: FloatArray) -> FloatArray:
    """Lengthen a short last window with ordinary sound, because stretching it would slow down all that is in it."""
    return np.concatenate([values, np.tile(usual, (length - len(values), 1))])


def _paint(values: FloatArray, low: float, high: float, colours: str) -> ByteArray:
    scaled = np.ascontiguousarray((values.T[::-1] - low) / max(high - low, 1e-6), np.float32)
    resized = np.asarray(Image.fromarray(scaled).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    pixels: ByteArray = _palette(colours).take((resized * 256).clip(0, 255).astype(np.uint8), axis=0)
    return pixels


@cache
def _palette(name: str) -> ByteArray:
    colours: ByteArray = colormaps[name](np.arange(256), bytes=True)[:, :3].copy()
    return colours
