"""Figures over all thresholds, and the choice of one."""

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray


def auc(is_event: BoolArray, scores: FloatArray) -> float | None:
    """Return the chance that an event's window outscores another, or None without both kinds."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(is_event, scores)) if 0 < is_event.sum() < len(is_event) else None


def precision_and_recall(is_event: BoolArray, scores: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return precision and recall at each distinct score, and those scores, lowest first."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, thresholds = precision_recall_curve(is_event, scores)
    return precision[:-1], recall[:-1], thresholds


def choose_threshold(is_event: BoolArray, scores: FloatArray, *, usual: float) -> float:
    """Return the threshold nearest to `usual` whose F1 is as good as the best, as far as these windows can tell."""
    precision, recall, lowest_kept = precision_and_recall(is_event, scores)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
    standard_error = np.sqrt(f1.max() * (1 - f1.max()) / (2 * is_event.sum()))
    highest_dropped = np.append(0, lowest_kept[:-1])
    # A threshold that sits right on a validation score would be tipped by the next match.
    margin = (lowest_kept - highest_dropped) / 4
    candidates = np.clip(usual, highest_dropped + margin, lowest_kept - margin)[f1 >= f1.max() - standard_error]
    return float(candidates[np.abs(candidates - usual).argmin()])
