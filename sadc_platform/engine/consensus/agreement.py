"""Krippendorff's alpha: 1 is full agreement, and 0 is what chance would give."""

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.consensus.clustering import REACH_SECONDS

# Time in which nobody marked anything is counted in units as long as one cluster's reach, both ways.
UNIT_SECONDS = 2 * REACH_SECONDS


def nominal_alpha(counts: FloatArray, repeats: FloatArray) -> float | None:
    """Return alpha, or None if nothing can be compared.

    `counts` (units, values) holds how many people gave each value to each unit, which stands `repeats` (units,) times.
    """
    people = counts.sum(axis=1)
    counts, repeats, people = counts[people > 1], repeats[people > 1], people[people > 1]
    totals = repeats @ counts
    unlike_pairs = totals.sum() ** 2 - (totals**2).sum()
    if np.count_nonzero(totals) < 2:
        return None
    observed = repeats @ ((people**2 - (counts**2).sum(axis=1)) / (people - 1))
    return float(1 - (totals.sum() - 1) * observed / unlike_pairs)


def marking_alpha(markers: np.ndarray, watchers: np.ndarray, seconds_by_watchers: np.ndarray) -> float | None:
    """Return alpha for the question "did it happen here?", over the clusters and the empty time between them.

    `markers` and `watchers` are counts for each cluster; `seconds_by_watchers[n]` is the time that n people watched.
    """
    sizes = np.arange(len(seconds_by_watchers))
    empty_units = np.maximum(seconds_by_watchers / UNIT_SECONDS - np.bincount(watchers, minlength=len(sizes)), 0)
    counts = np.column_stack([np.r_[markers, 0 * sizes], np.r_[watchers - markers, sizes]])
    return nominal_alpha(counts.astype(float), np.r_[np.ones(len(markers)), empty_units])
