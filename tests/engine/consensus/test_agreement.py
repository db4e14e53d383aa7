import numpy as np
import pytest

from sadc_platform.engine.consensus.agreement import nominal_alpha
from sadc_platform.engine.consensus.vote import reach_consensus
from tests.support.fans import DURATION, KINDS, ballot, simulate

EVENTS = [(KINDS[number % 3], 100 + 130 * number) for number in range(45)]


def alpha_of(*observers):
    counts = np.array([[unit.count(value) for value in "12345"] for unit in zip(*observers, strict=True)], float)
    return nominal_alpha(counts, np.ones(len(counts)))


def test_krippendorffs_worked_example():
    """Four observers, twelve units and missing values, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    assert alpha_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.") == pytest.approx(0.743, abs=5e-4)


def test_alpha_needs_two_people_and_two_values():
    assert alpha_of("12..", "..12") is None
    assert alpha_of("111", "111") is None


def test_marks_that_match_give_1_and_random_ones_about_0():
    random_ballots, voters = simulate(EVENTS, 0, honest=0)
    _, (_, first, second) = simulate(EVENTS, 0, honest=2)
    careful = [
        ballot(voter.id, kind, time + shift) for kind, time in EVENTS for voter, shift in ((first, 0), (second, 4))
    ]

    def consensus(ballots, among):
        return reach_consensus(ballots, among, duration=DURATION, markable_kinds=KINDS)

    assert consensus(careful, [first, second]).alpha == 1
    assert consensus(careful, [first, second]).alpha_by_kind == dict.fromkeys(KINDS[:3], 1)
    assert consensus([*careful[::2], *random_ballots], [first, *voters]).alpha == pytest.approx(0, abs=0.1)
