import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.spans import merged, seconds_in, within
from sadc_platform.engine.truth import TrueEvent, Truth, seconds_covered, window_edges

WHOLE = ((0, 300),)


def letters(truth, **options):
    windows = truth.windows(60, **options)
    return dict(zip(windows.numbers.tolist(), windows.is_event.tolist(), strict=True))


@pytest.mark.parametrize(
    ("duration", "last"),
    [(120, [60, 120]), (120.4, [60, 120]), (121, [120, 121]), (150.5, [120, 150.5]), (0.3, [0, 0.3])],
)
def test_the_last_window_may_be_short_but_not_a_sliver(duration, last):
    assert window_edges(duration, 60)[-1].tolist() == last


@pytest.mark.parametrize(
    ("event", "eventful"),
    [
        (TrueEvent("Goal", 60, 50, 75), [1]),
        (TrueEvent("Goal", 59.9, 50, 89.9), [0]),
        (TrueEvent("Goal", 59.9, 50, 90), [0, 1]),
        (TrueEvent("Goal", 300, 290, 300), [4]),
        (TrueEvent("Throw-in", 30, 0, 60, is_key=False), []),
    ],
)
def test_a_window_is_an_event_if_it_holds_the_time_or_is_half_covered(event, eventful):
    assert [number for number, is_event in letters(Truth(300, (event,), WHOLE)).items() if is_event] == eventful


def test_partly_watched_windows_are_left_out_and_reviewed_seconds_count_only_for_training():
    truth = Truth(300, (), ((0.2, 110), (180, 300)), reviewed=((110, 122),))
    assert list(letters(truth)) == [0, 3, 4]
    assert list(letters(truth, with_reviewed=True)) == [0, 1, 3, 4]


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 200)), max_size=8), st.integers(2, 70))
def test_cover_equals_the_slow_sum(spans, window_seconds):
    edges = window_edges(200, window_seconds)
    np.testing.assert_allclose(
        seconds_covered(edges, spans), [seconds_in(within(merged(spans), *edge)) for edge in edges], atol=1e-9
    )
