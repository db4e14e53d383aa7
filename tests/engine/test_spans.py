from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.review_clips import pick_review_clips
from sadc_platform.engine.spans import merged, within, without

spans = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=8)


def seconds(some):
    return [second for start, end in some for second in range(start, end)]


@given(spans, spans)
def test_spans_behave_as_sets_of_seconds(first, second):
    assert seconds(merged(first)) == sorted(set(seconds(first)))
    assert seconds(without(merged(first), second)) == sorted(set(seconds(first)) - set(seconds(second)))
    assert seconds(within(merged(first), 10, 20)) == sorted(set(seconds(first)) & set(range(10, 20)))


@given(st.floats(0.25, 6000), st.lists(st.floats(0, 1), max_size=30))
def test_review_clips_look_alike_and_samples_keep_clear_of_moments(duration, shares):
    clips = pick_review_clips([Moment(share * duration, 0, 0, 0.9) for share in shares], duration, seed=1)
    moments = [clip for clip in clips if not clip.is_sample]
    assert len(moments) == len(shares)
    assert clips
    for clip in clips:
        assert 0 <= clip.start <= clip.time <= clip.end + 1e-6
        assert abs(clip.end - clip.start - min(12, duration)) < 1e-6
        assert not clip.is_sample or all(clip.end < m.start + 1e-6 or clip.start > m.end - 1e-6 for m in moments)
