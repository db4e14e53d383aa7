import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.detectors.window_scores import window_scores
from sadc_platform.engine.metrics.confusion import Confusion, intervals
from sadc_platform.engine.metrics.thresholds import auc, choose_threshold, curve_to_draw


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60))
def test_the_figures_equal_scikit_learns(pairs):
    observed, predicted = np.array(pairs).T
    confusion = Confusion.of(observed, predicted)
    tn, fp, fn, tp = metrics.confusion_matrix(observed, predicted, labels=[False, True]).ravel()
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        observed, predicted, average="binary", zero_division=0
    )
    assert confusion == Confusion(tp, fp, fn, tn)
    assert list(confusion.figures.values()) == pytest.approx(
        [metrics.accuracy_score(observed, predicted), precision, recall, f1]
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), max_size=60))
def test_the_area_and_the_curve_equal_scikit_learns_even_with_ties(pairs):
    observed, scores = np.array([(True, 4), (False, 5), *pairs]).T
    is_event = observed.astype(bool)
    assert auc(is_event, scores) == pytest.approx(metrics.roc_auc_score(is_event, scores))
    precision, recall = curve_to_draw(is_event, scores)
    assert precision @ -np.diff([*recall, 0]) == pytest.approx(metrics.average_precision_score(is_event, scores))


def test_intervals_follow_how_much_matches_differ_and_not_how_many_windows_they_have():
    good, poor = Confusion(900, 100, 100, 900), Confusion(300, 700, 700, 300)
    assert intervals([good]) == {}
    assert intervals([good] * 6)["f1"] == pytest.approx((0.9, 0.9))
    low, high = intervals([good, poor] * 3)["f1"]
    assert 0.3 <= low <= 0.45 < 0.75 <= high <= 0.9


def test_a_threshold_moves_only_when_the_windows_show_that_it_should():
    is_event = np.arange(40) < 20
    assert choose_threshold(is_event, np.where(is_event, 0.9, 0.1), usual=0.5) == 0.5
    assert 0.1 < choose_threshold(is_event, np.where(is_event, 0.3, 0.1), usual=0.5) < 0.3
    one_weak_event = np.where(is_event, 0.9, 0.1) - 0.6 * (np.arange(40) == 0) + 0.7 * (np.arange(40) > 35)
    assert 0.5 <= choose_threshold(is_event, one_weak_event, usual=0.5) < 0.9


@pytest.mark.parametrize(
    ("raised", "onsets", "expected"),
    [((15, 24), [15], [0.8, 0.1]), ((15, 31), [15], [0.8, 0.8]), ((15, 28), [15, 23], [0.8, 0.8])],
)
def test_a_reaction_that_spills_into_the_next_window_does_not_count_there(raised, onsets, expected):
    scores = np.full(40, 0.1)
    scores[slice(*raised)] = 0.8
    detection = Detection("any", 40, scores, tuple(Moment(at, at, at + 4, 0.8) for at in onsets), ())
    assert window_scores(detection, 20).tolist() == expected
