import numpy as np
import pytest

from tests.support import real_sound
from tests.support.recordings import RATE, detect_in, read_mono, write_wav


def test_the_top_moment_is_the_goals_onset(samples):
    errors = real_sound.onset_errors(samples)
    assert len(errors) == 6
    assert errors == pytest.approx(dict.fromkeys(errors, 0), abs=1.5)


def test_athletics_highlights_score_above_other_clips(samples, tmp_path):
    assert np.mean(real_sound.athletics_aucs(samples, tmp_path)) >= 0.87


def test_a_chant_as_loud_as_the_goal_ranks_below_it(samples, tmp_path):
    scores = real_sound.goal_and_chant_scores(samples, tmp_path)
    assert len(scores) == 11
    assert [name for name, (goal, chant) in scores.items() if chant >= goal] == []


@pytest.mark.parametrize("name", ["ambience-1.flac", "ambience-2.flac"])
def test_ambience_gives_no_moments(samples, name):
    assert detect_in(samples / "stadium" / name).moments == ()


def test_whistles_are_marked_and_are_not_moments(samples, tmp_path):
    mix, times = real_sound.ambience(samples, 100), [10, 30, 50, 70]
    for number, time in enumerate(times, 1):
        whistle = read_mono(samples / f"stadium/whistle-{number}.flac")
        mix[time * RATE :][: len(whistle)] += whistle * 0.015 / real_sound.loudest(whistle, 0.2)
    detection = detect_in(write_wav(tmp_path / "mix.wav", mix))
    assert list(detection.whistles) == pytest.approx(times, abs=0.4)
    assert detection.moments == ()
