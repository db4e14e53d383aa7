from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.splits import (
    SHARES,
    Candidate,
    assign_sides,
    group_equal_sound,
    usual_window_seconds,
    what_to_label_next,
)
from sadc_platform.engine.truth import TrueEvent, Truth

GOAL = (TrueEvent("Goal", 5, 0, 9),)
MATCH, QUIET = Truth(5400, GOAL, ((0, 5400),)), Truth(5400, (), ((0, 5400),))
REVIEWED = Truth(5400, GOAL, (), ((0, 12), (100, 112)))
CLIP = Truth(10, GOAL, ((0, 10),))


def sides_of(truths, kept=()):
    return assign_sides([Candidate(truth, at, kept[at] if at < len(kept) else None) for at, truth in enumerate(truths)])


@pytest.mark.parametrize(("count", "expected"), [(3, (1, 1, 1)), (4, (2, 1, 1)), (25, (17, 4, 4))])
def test_matches_are_shared_out_about_70_15_15(count, expected):
    assert Counter(sides_of([MATCH] * count)) == dict(zip(SHARES, expected, strict=True))


@given(st.lists(st.sampled_from([MATCH, QUIET, REVIEWED, CLIP]), min_size=1, max_size=20), st.data())
def test_a_match_keeps_its_side_and_quick_review_is_never_tested_on(truths, data):
    earlier = sides_of(truths[: data.draw(st.integers(1, len(truths)))])
    sides = sides_of(truths, earlier)
    assert sides[: len(earlier)] == earlier
    assert {side for side, truth in zip(sides, truths, strict=True) if truth is REVIEWED} <= {"train"}


def test_a_copy_joins_its_original_even_if_it_was_on_another_side():
    assert assign_sides([Candidate(MATCH, 0, "test"), Candidate(MATCH, 0)]) == ["test", "test"]
    assert assign_sides([Candidate(MATCH, 0, "test"), Candidate(MATCH, 0, "train")]) == ["train", "train"]


def test_equal_files_and_equal_sound_are_grouped():
    first, second, noise = np.random.default_rng(0).random((3, 600))
    scores = [first, second, first + 0.05 * noise, noise[:9], noise[9:18], np.zeros(600), np.zeros(600)]
    assert group_equal_sound(list("abcddef"), scores) == [0, 1, 0, 3, 3, 5, 6]


def test_the_usual_window_is_a_minute_unless_the_recordings_are_clips():
    assert [
        usual_window_seconds(truth.duration for truth in each) for each in ([], [MATCH, *[CLIP] * 20], [CLIP] * 5)
    ] == [60, 60, 10]
    assert [usual_window_seconds(each) for each in ([120, 180, 150], [40, 90, 90], [180, 5400])] == [10, 60, 60]


@pytest.mark.parametrize(
    ("train", "validation", "test", "kind", "expected"),
    [
        ([MATCH], [], [MATCH], "spotter", "Two are labelled so far, so annotate or import labels for one more"),
        ([QUIET], [QUIET], [QUIET], "spotter", "No key moment has been agreed"),
        ([MATCH, REVIEWED], [], [MATCH], "spotter", "There is no validation match"),
        ([MATCH], [MATCH], [QUIET], "spotter", "The test matches have no key moment"),
        ([MATCH], [CLIP], [MATCH], "spotter", "Label some ordinary play"),
        ([REVIEWED], [MATCH], [MATCH], "resnet50", "No 60 s window of the training matches was watched"),
        ([CLIP], [MATCH], [MATCH], "resnet50", "Choose a shorter window"),
    ],
)
def test_it_says_what_to_label_next(train, validation, test, kind, expected):
    assert expected in what_to_label_next({"train": train, "validation": validation, "test": test}, Settings(kind))


def test_the_spotter_can_learn_from_quick_review_alone():
    assert what_to_label_next({"train": [REVIEWED], "validation": [MATCH], "test": [MATCH]}, Settings()) == ""
