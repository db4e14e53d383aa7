"""The confusion matrix of windows, the figures that follow from it, and how far they can be trusted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray

CELLS = ("tp", "fp", "fn", "tn")
TITLES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
FIGURES = tuple(TITLES)
RESAMPLES = 2000

Interval = tuple[float, float]


def cell_numbers(is_event: Any, is_predicted: Any) -> Any:
    """Return the place in `CELLS` of one window, or of each in an array."""
    return 3 - 1 * is_event - 2 * is_predicted


@dataclass(frozen=True)
class Confusion:
    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0

    @classmethod
    def of(cls, is_event: BoolArray, is_predicted: BoolArray) -> Self:
        return cls.by_group(is_event, is_predicted, np.zeros(len(is_event), int), 1)[0]

    @classmethod
    def by_group(cls, is_event: BoolArray, is_predicted: BoolArray, groups: np.ndarray, count: int) -> list[Self]:
        """Count each group's windows. `groups` holds each window's, in rising order."""
        # Nearly all windows are rightly quiet, so only the others are sorted into cells.
        others = np.flatnonzero(is_event | is_predicted)
        cells = 4 * groups[others] + cell_numbers(is_event[others], is_predicted[others])
        counts = np.bincount(cells, minlength=4 * count).reshape(-1, 4)
        counts[:, CELLS.index("tn")] = np.diff(np.searchsorted(groups, np.arange(count + 1))) - counts.sum(axis=1)
        return [cls(*row) for row in counts.tolist()]

    @classmethod
    def total(cls, several: Iterable["Confusion"]) -> Self:
        return cls(*map(sum, zip(*(each.counts for each in several), strict=True)))

    @property
    def counts(self) -> tuple[int, int, int, int]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def windows(self) -> int:
        return sum(self.counts)

    @property
    def figures(self) -> dict[str, float]:
        return {name: float(value) for name, value in _figures(np.array(self.counts)).items()}

    def as_data(self) -> dict[str, float]:
        return dict(zip(CELLS, self.counts, strict=True)) | self.figures


def _figures(counts: Any) -> dict[str, FloatArray]:
    """A figure with nothing to divide by is 0, as in scikit-learn. (..., 4) -> (...) for each figure."""
    tp, fp, fn, tn = np.moveaxis(counts, -1, 0)
    fractions = ((tp + tn, tp + fp + fn + tn), (tp, tp + fp), (tp, tp + fn), (2 * tp, 2 * tp + fp + fn))
    return {name: above / np.maximum(below, 1) for name, (above, below) in zip(FIGURES, fractions, strict=True)}


@lru_cache(maxsize=4)
def _draws(count: int) -> FloatArray:
    """Return how often each match is drawn in each resample, which is always the same: (resamples, matches)."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)


def _resampled(by_match: Sequence[Confusion]) -> dict[str, FloatArray]:
    """Draw whole matches, because the windows of one match rise and fall together."""
    # A matrix product would wake the BLAS threads, which takes longer than these sums.
    counts = np.array([each.counts for each in by_match], float).T.copy()
    return _figures(np.einsum("rm,cm->rc", _draws(len(by_match)), counts))


def _middle_95(values: FloatArray) -> Interval:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def intervals(by_match: Sequence[Confusion]) -> dict[str, Interval]:
    """Return each figure's 95% interval. One match gives none."""
    return {name: _middle_95(values) for name, values in _resampled(by_match).items()} if len(by_match) > 1 else {}


def lead_interval(ours: Sequence[Confusion], theirs: Sequence[Confusion], figure: str) -> Interval:
    """Return the 95% interval of our figure less theirs, with both scored on the same draws of the same matches."""
    return _middle_95(_resampled(ours)[figure] - _resampled(theirs)[figure])
