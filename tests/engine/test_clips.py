from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.clips import Clip, choose_clips, total_seconds
from sadc_platform.engine.detectors.moment import Moment

moments = st.builds(
    lambda time, reaction, score: Moment(time, max(time - 10, 0), time + reaction, score),
    st.floats(0, 900),
    st.floats(0.5, 30),
    st.floats(0, 1),
)


@given(st.lists(moments, min_size=1, max_size=40), st.integers(5, 600), st.sampled_from([0, 1, 2, 10]))
def test_clips_fit_keep_match_order_and_show_the_best_moment(moments, length, keyframe_gap):
    def keyframes(_):
        return range(0, 1000, keyframe_gap) if keyframe_gap else ()

    clips = choose_clips(moments, length, clean_starts=keyframes)
    best = max(moments, key=lambda moment: moment.score)
    assert 0 < total_seconds(clips) <= length + 1e-6
    assert all(first.end < second.start for first, second in pairwise(clips))
    assert any(clip.start <= best.time + 0.1 and best.time < clip.end for clip in clips)


def test_the_best_are_chosen_and_overlaps_are_shown_once():
    moments = [
        Moment(500, 490, 504, 0.9),
        Moment(100, 90, 104, 0.8),
        Moment(106, 96, 110, 0.7),
        Moment(20, 10, 24, 0.6),
    ]
    assert [(round(clip.start), round(clip.end)) for clip in choose_clips(moments, 36)] == [(90, 110), (490, 504)]


def test_a_long_reel_takes_moments_whole():
    assert choose_clips([Moment(100, 90, 125, 0.9)], 600) == [Clip(90, 125)]


def test_a_last_scrap_that_would_miss_a_keyframe_is_left_out():
    moments = [Moment(100, 90, 104, 0.9), Moment(204.5, 194.5, 209, 0.8)]
    assert choose_clips(moments, 21.2, clean_starts=lambda _: range(0, 300, 5)) == [Clip(90, 104)]
