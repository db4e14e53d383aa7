"""Generated whistles and levels test the reasoning. They are no evidence of accuracy on real matches."""

import numpy as np
import pytest

from sadc_platform.engine.features.frames import FRAME, FRAME_RATE, Features, to_bytes
from sadc_platform.engine.halves import suggest_periods

HALVES = [(612.3, 3420.5), (4333.1, 7251.9)]
DURATION = 7600


def whistles_in(halves, seed=0, each=35):
    random = np.random.default_rng(seed)
    return [time for start, end in halves for time in (start, *random.uniform(start, end, each), end)]


def levels(outside_db, first_db=-40, second_db=-40):
    level_db = np.full(DURATION * FRAME_RATE, float(outside_db))
    for (start, end), half_db in zip(HALVES, (first_db, second_db), strict=True):
        level_db[int(start * FRAME_RATE) : int(end * FRAME_RATE)] = half_db
    frames = np.zeros(len(level_db), FRAME)
    frames["mel"] = to_bytes(level_db + np.random.default_rng(0).normal(0, 2, len(level_db)))[:, None]
    return Features(frames, DURATION)


@pytest.mark.parametrize("seed", range(5))
def test_kick_offs_land_on_their_whistles_in_spite_of_stray_ones(seed):
    assert suggest_periods([*whistles_in(HALVES, seed), 90, 3900], DURATION) == HALVES


@pytest.mark.parametrize("outside_db", [-55, -25], ids=["quiet", "music"])
def test_the_level_finds_the_halves_when_no_whistle_is_heard(outside_db):
    found = suggest_periods([], DURATION, features=levels(outside_db, second_db=-34))
    assert found == [pytest.approx(half, abs=20) for half in HALVES]


def test_one_file_a_half_is_evidence_enough():
    assert suggest_periods([], 5700, part_starts=(0, 2800)) == [(0, 2800), (2800, 5700)]


def test_youth_halves():
    halves = [(100, 1950), (2700, 4560)]
    assert suggest_periods(whistles_in(halves), 4700, half_minutes=30) == halves


def test_nothing_is_suggested_without_a_break():
    assert not suggest_periods([], DURATION)
    assert not suggest_periods([], DURATION, features=levels(-40))
    assert not suggest_periods(range(10, DURATION, 70), DURATION)
    assert not suggest_periods([1, 60, 100, 150], 180)
    assert not suggest_periods([], 0.25)
