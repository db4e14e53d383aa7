from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.clips import Candidate, Clip, choose_clips, suggest_clip, total_seconds
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.timeline import Timeline

moments = st.builds(
    lambda time, reaction, score: Moment(time, max(time - 10, 0), time + reaction, score),
    st.floats(0, 900),
    st.floats(0.5, 30),
    st.floats(0, 1),
)


def clips_for(moments, length, keyframes=()):
    candidates = [Candidate("match", number, moment) for number, moment in enumerate(moments)]
    return [chosen.clip for chosen in choose_clips(candidates, length, keyframes={"match": keyframes})]


@given(st.lists(moments, min_size=1, max_size=40), st.integers(5, 600), st.sampled_from([0, 1, 2, 10]))
def test_clips_fit_keep_match_order_and_show_the_best_moment(moments, length, keyframe_gap):
    clips = clips_for(moments, length, range(0, 1000, keyframe_gap) if keyframe_gap else ())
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
    assert [(round(clip.start), round(clip.end)) for clip in clips_for(moments, 36)] == [(90, 110), (490, 504)]


def test_a_long_reel_takes_moments_whole():
    assert clips_for([Moment(100, 90, 125, 0.9)], 600) == [Clip(90, 125)]


def test_a_last_scrap_that_would_miss_a_keyframe_is_left_out():
    moments = [Moment(100, 90, 104, 0.9), Moment(204.5, 194.5, 209, 0.8)]
    assert clips_for(moments, 21.2, range(0, 300, 5)) == [Clip(90, 105)]


def test_several_matches_share_the_length_and_each_clip_names_what_it_holds():
    candidates = [
        Candidate("May", "shot", Moment(100, 90, 104, 0.6)),
        Candidate("May", "rebound", Moment(103, 93, 107, 0.9)),
        Candidate("June", "corner", Moment(300, 290, 304, 0.5)),
        Candidate("June", "goal", Moment(100, 90.3, 104, 1.0)),
    ]
    chosen = choose_clips(candidates, 35, keyframes={"June": range(0, 400, 3)})
    assert [(each.match, each.clip, [held.key for held in each.candidates]) for each in chosen] == [
        ("May", Clip(pytest.approx(90.2), 107), ["rebound", "shot"]),
        ("June", Clip(90, 105), ["goal"]),
    ]


def test_a_neighbour_of_a_chosen_moment_fits_where_a_clip_of_its_own_would_not():
    moments = [Moment(100, 90, 104, 0.9), Moment(500, 490, 504, 0.8), Moment(105, 95, 109, 0.7)]
    assert clips_for(moments, 20) == [Clip(pytest.approx(90.2), 109)]


def test_a_suggested_clip_has_its_edges_on_the_keyframes_of_either_part():
    keyframes = Timeline((101.5, 100)).join([range(0, 104, 2), range(0, 100, 2)])
    assert suggest_clip(Moment(100, 90.4, 107, 0.9), keyframes) == Clip(90, 107.5)
