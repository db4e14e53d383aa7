"""Array types and the sliding windows that the detectors share."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
BoolArray = NDArray[np.bool_]
ByteArray = NDArray[np.uint8]


def _padded(values: FloatArray, width: int) -> FloatArray:
    padding = [(width // 2, width - 1 - width // 2)] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, padding, mode="symmetric")


def running_mean(values: FloatArray, width: int) -> FloatArray:
    """Return the mean of the `width` rows around each row: (rows, ...) -> (rows, ...)."""
    means: FloatArray = sliding_window_view(_padded(values, width), width, axis=0).mean(axis=-1)
    return means


def running_quantile(values: FloatArray, width: int, quantile: float) -> FloatArray:
    """Return a quantile of the `width` values around each value: (rows,) -> (rows,)."""
    windows = sliding_window_view(_padded(values, width), width)
    rank = round(quantile * (width - 1))
    # Sorting copies its input, so a long recording is taken a piece at a time.
    pieces = np.array_split(windows, windows.size // 1_000_000 + 1)
    return np.concatenate([np.sort(piece)[:, rank].copy() for piece in pieces])


def true_runs(mask: BoolArray) -> list[tuple[int, int]]:
    """Return the (first, past the last) index of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
