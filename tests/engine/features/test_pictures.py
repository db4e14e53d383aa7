import librosa
import numpy as np
import pytest

from sadc_platform.engine.detectors.hearing import Hearing, hear_together
from sadc_platform.engine.detectors.kinds import RECIPES
from sadc_platform.engine.features.frames import FRAME, FRAME_RATE, Features
from sadc_platform.engine.features.pictures import draw_windows, mfcc


def steady(seconds, level=100, seed=0):
    frames = np.zeros(round(seconds * FRAME_RATE), FRAME)
    frames["mel"] = level + np.random.default_rng(seed).integers(0, 3, frames["mel"].shape)
    return Features(frames, seconds)


def pictures(hearing, recipe="relative-mel"):
    return np.array(list(draw_windows(hearing.features, hearing.background, 60, recipe)), float)


def test_the_coefficients_are_librosas():
    mel_db = np.random.default_rng(0).normal(-40, 10, (50, 64))
    np.testing.assert_allclose(mfcc(mel_db), librosa.feature.mfcc(S=mel_db.T).T, atol=1e-9)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_short_last_window_keeps_its_time_scale(recipe):
    features = steady(200)
    for start in (10, 190):
        features.frames["mel"][start * FRAME_RATE : (start + 4) * FRAME_RATE] += 30
    first, _, _, last = pictures(Hearing(features), recipe)
    assert first.shape == last.shape == (256, 256, 3)
    stand_out = [
        np.flatnonzero(
            np.abs(each - each[:, :1]).max(axis=2).mean(axis=0)
            > 0.5 * np.abs(each - each[:, :1]).max(axis=2).mean(axis=0).max()
        )
        for each in (first[-12:], last[-12:])
    ]
    assert abs(stand_out[0].mean() - stand_out[1].mean()) < 2
    assert stand_out[1].mean() == pytest.approx(256 * 12 / 60, abs=2)


@pytest.mark.parametrize("recipe", RECIPES)
def test_silence_can_be_drawn(recipe):
    assert pictures(Hearing(Features(np.zeros(5, FRAME), 0.25)), recipe).shape == (1, 256, 256, 3)


def test_the_relative_picture_does_not_depend_on_the_gain():
    np.testing.assert_allclose(pictures(Hearing(steady(200))), pictures(Hearing(steady(200, level=140))), atol=3)


def test_a_loud_clip_looks_loud_only_against_the_others_that_came_with_it():
    clips = [Hearing(steady(10.3, 124 if number < 4 else 100, seed=number)) for number in range(20)]
    pooled = hear_together(clips)
    assert pictures(clips[0])[0, :, :40].mean() == pytest.approx(pictures(clips[-1])[0, :, :40].mean(), abs=2)
    assert pictures(pooled[0])[0, :, :40].mean() > pictures(pooled[-1])[0, :, :40].mean() + 30
    assert pooled[0].excitement.scores.shape == (11,)
    assert pooled[0].excitement.scores.mean() > 0.5 > pooled[-1].excitement.scores.mean()
    assert pooled[0].fingerprint != clips[0].fingerprint
