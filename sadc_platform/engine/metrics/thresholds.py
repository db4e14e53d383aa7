"""Figures over all thresholds, and the choice of one."""

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray

_STEPS_DRAWN = 1000


def auc(is_event: BoolArray, scores: FloatArray) -> float | None:
    """Return the chance that an event's window outscores another, or None without both kinds."""
    events, others = _sorted_by_kind(is_event, scores)
    if not len(events) or not len(others):
        return None
    beaten, beaten_or_tied = (int(np.searchsorted(others, events, side).sum()) for side in ("left", "right"))
    return (beaten + beaten_or_tied) / (2 * len(events) * len(others))


def _sorted_by_kind(is_event: BoolArray, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """scikit-learn ranks all windows with a stable sort instead, which makes a large report's page wait."""
    return np.sort(scores[is_event]), np.sort(scores[~is_event])


def curve_to_draw(is_event: BoolArray, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return precision and recall from the lowest threshold up, in steps of recall too fine to see."""
    events, others = _sorted_by_kind(is_event, scores)
    steps = events[:: max(len(events) // _STEPS_DRAWN, 1)]
    thresholds = np.unique([scores.min(), *steps, *events[-1:], scores.max()])
    hits, false_alarms = (len(each) - np.searchsorted(each, thresholds) for each in (events, others))
    return hits / (hits + false_alarms), hits / max(len(events), 1)


def choose_threshold(is_event: BoolArray, scores: FloatArray, *, usual: float) -> float:
    """Return the threshold nearest to `usual` whose F1 is as good as the best, as far as these windows can tell."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, lowest_kept = precision_recall_curve(is_event, scores)
    precision, recall = precision[:-1], recall[:-1]
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
    standard_error = np.sqrt(f1.max() * (1 - f1.max()) / (2 * is_event.sum()))
    highest_dropped = np.append(0, lowest_kept[:-1])
    # A threshold that sits right on a validation score would be tipped by the next match.
    margin = (lowest_kept - highest_dropped) / 4
    candidates = np.clip(usual, highest_dropped + margin, lowest_kept - margin)[f1 >= f1.max() - standard_error]
    return float(candidates[np.abs(candidates - usual).argmin()])
