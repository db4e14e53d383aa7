import random

from sadc_platform.engine.consensus.inputs import Ballot, Ruling, Tally, Voter
from sadc_platform.engine.consensus.vote import reach_consensus
from tests.support.fans import DURATION, KINDS, agreed, ballot, f1_scores, simulate

ALL = ((0, DURATION),)
A, B, C = THREE = [Voter(name, ALL) for name in "abc"]
ANALYST = Voter("analyst", ALL, is_trusted=True)


def candidates(ballots, voters, **options):
    return reach_consensus(ballots, voters, duration=DURATION, markable_kinds=KINDS, **options).candidates


def by(voters, kind, time):
    return [ballot(voter, kind, time) for voter in voters]


def test_simulated_fans_reach_the_target_and_beat_a_majority_vote(samples):
    consensus, majority = f1_scores(samples)
    assert consensus >= 0.93
    assert consensus > majority + 0.03


def test_the_random_clicker_is_found_out_and_order_does_not_matter():
    ballots, voters = simulate([(KINDS[n % 7], 50 + 140 * n) for n in range(40)], 1)
    tallies = reach_consensus(ballots, voters, duration=DURATION, markable_kinds=KINDS).tallies
    assert tallies["clicker"].accuracy < 0.1 < 0.75 < min(tallies[fan].accuracy for fan in "0123")
    assert agreed(random.Random(0).sample(ballots, len(ballots)), voters[::-1]) == agreed(ballots, voters)


def test_only_those_who_watched_have_a_vote():
    elsewhere = [Voter(name, ((1000, 2000),)) for name in "bc"]
    assert agreed(by("a", "Goal", 100), [A, *elsewhere]) == [("Goal", 100)]
    [outvoted] = candidates(by("a", "Goal", 100), THREE)
    assert (outvoted.is_agreed, outvoted.is_disputed, outvoted.watchers) == (False, True, 3)


def test_a_record_in_other_matches_carries_over():
    clicker = Voter("a", ALL, in_other_matches=Tally(hits=1, misses=40, false_marks=200, seconds=5000))
    assert agreed(by("a", "Goal", 100), [clicker]) == []


def test_two_shots_close_together_stay_two_and_a_double_tap_is_one():
    shots = [*by("abc", "Goal attempt", 100), *by("abc", "Goal attempt", 105)]
    assert [time for _, time in agreed(shots, THREE)] == [100, 105]
    assert agreed([*by("a", "Goal", 100), *by("a", "Goal", 100.3)], [A]) == [("Goal", 100)]


def test_different_types_for_one_moment_compete_unless_the_same_people_gave_both():
    both = [*by("ab", "Goal", 100), *by("ab", "Penalty", 99)]
    assert len(agreed(both, [A, B])) == 2
    split = candidates([*by("ab", "Goal", 100), *by("cd", "Goal attempt", 101)], [*THREE, Voter("d", ALL)])
    assert sorted((each.is_agreed, each.is_disputed) for each in split) == [(False, True), (True, True)]


def test_an_analysts_mark_stands_against_everyone_and_sets_the_time():
    assert agreed(by(["analyst"], "Goal", 100), [ANALYST, *THREE]) == [("Goal", 100)]
    assert agreed([*by(["analyst"], "Goal", 100), *by("abc", "Goal", 104)], [ANALYST, *THREE]) == [("Goal", 100)]


def test_a_long_imported_row_is_the_same_event_as_marks_inside_it():
    row = Ballot("row", "analyst", "Goal", 16, 0, 41, is_rough=True)
    [event] = candidates([row, *by("ab", "Goal", 33)], [ANALYST, A, B])
    assert (event.time, event.start, event.end) == (33, 0, 41)


def test_a_rejection_holds_as_more_marks_come_and_spares_its_neighbour():
    wrong, right = by("a", "Goal", 100), by("abc", "Goal", 107)
    rulings = [Ruling("r", False, "Goal", 100, frozenset({wrong[0].id}))]
    assert agreed(right, THREE, rulings=rulings) == [("Goal", 107)]
    [overruled] = candidates([*wrong, *by("bc", "Goal", 101)], THREE, rulings=rulings)
    assert (overruled.is_agreed, overruled.is_disputed) == (False, True)


def test_a_retyped_event_takes_in_its_old_marks_and_new_ones_of_its_new_type():
    old = by("ab", "Corner", 100)
    ruling = Ruling("r", True, "Free kick", 100, frozenset(each.id for each in old))
    assert [each.ruling for each in candidates([*old, *by("c", "Free kick", 102)], THREE, rulings=[ruling])] == [
        ruling
    ] * 2


def test_a_verified_stretch_checks_even_a_lone_fan():
    rulings = [Ruling(str(time), True, "Goal", time) for time in (30, 90)]
    ballots = [*by("a", "Goal", 31), *by("a", "Corner", 140), *by("a", "Corner", 900)]
    result = reach_consensus(
        ballots, [A], duration=DURATION, markable_kinds=KINDS, rulings=rulings, verified=[(0, 180)]
    )
    assert result.tallies["a"] == Tally(hits=1, misses=1, false_marks=1, seconds=180)
    assert not result.candidates[1].is_agreed


def test_a_review_answer_gives_way_to_the_same_persons_mark_or_earlier_answer():
    answers = [ballot(voter, "Goal", time, is_rough=True, is_answer=True) for voter in "abc" for time in (79, 85)]
    assert agreed(answers, THREE) == [("Goal", 79)]
    assert agreed([*answers, *by("abc", "Goal", 80)], THREE) == [("Goal", 80)]


def test_analysts_who_contradict_each_other_raise_a_dispute():
    cards = [*by(["analyst"], "Yellow card", 30), *by(["other"], "Red card", 30)]
    found = candidates(cards, [ANALYST, Voter("other", ALL, is_trusted=True)])
    assert sorted((each.is_agreed, each.is_disputed) for each in found) == [(True, False), (True, True)]
    wrong = by("a", "Goal", 100)
    rejection = Ruling("r", False, "Goal", 100, frozenset({wrong[0].id}))
    [marked_since] = candidates([*wrong, *by(["analyst"], "Goal", 107)], [A, ANALYST], rulings=[rejection])
    assert marked_since.is_disputed
