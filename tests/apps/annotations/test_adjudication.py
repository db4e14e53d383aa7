import pytest

from apps.annotations import consensus
from apps.annotations.models import Assignment, Stretch
from tests.support.annotating import agreed_events, decide, mark, send, state


@pytest.fixture
def watch(open_match):
    def first_stretch(fan, *marks):
        assignment, _ = Assignment.objects.get_or_create(user=fan.user, stretch=Stretch.objects.get(start=0))
        made = [mark(open_match, *each) for each in marks]
        send(fan, f"/stretches/{assignment.id}/work", marks=made, watched=[[0, 180]])

    return first_stretch


@pytest.fixture
def events(watch, fans, admin, open_match):
    """A goal that all three marked, a corner that one did and a penalty that two did."""
    watch(fans[0], ("Goal", 42), ("Corner", 80), ("Penalty", 120))
    watch(fans[1], ("Goal", 43), ("Penalty", 120))
    watch(fans[2], ("Goal", 44))
    return state(admin, open_match)["events"]


def log(match):
    return [decision.summary for decision in match.decisions.reverse()]


def test_the_state_has_each_persons_lane_the_disputes_and_the_agreement(events, admin, open_match):
    now = state(admin, open_match)
    assert [(each["status"], each["is_disputed"]) for each in events] == [
        ("agreed", False),
        ("outvoted", True),
        ("agreed", False),
    ]
    assert [(person["name"], len(person["marks"])) for person in now["people"]] == [
        ("Fan 0", 3),
        ("Fan 1", 2),
        ("Fan 2", 1),
    ]
    assert [stretch["viewers"] for stretch in now["stretches"]] == [3, 0, 0]
    assert "1.00" in now["report"]
    assert admin.get(f"{open_match.get_absolute_url()}adjudicate/state?revision={now['revision']}").status_code == 204


def test_decisions_outrank_the_vote_survive_it_and_are_logged(events, watch, fans, admin, open_match):
    goal, corner, penalty = events
    decide(admin, open_match, "reject", goal)
    decide(admin, open_match, "accept", corner)
    decide(admin, open_match, "accept", corner)
    decide(admin, open_match, "accept", mark(open_match, "Free kick", 125, id=penalty["id"], player="Number 7"))
    decide(admin, open_match, "accept", mark(open_match, "Red card", 160))
    expected = [("Corner", 80), ("Free kick", 125), ("Red card", 160)]
    assert agreed_events(open_match) == expected

    watch(fans[3], ("Goal", 43), ("Penalty", 121), ("Red card", 163))
    assert agreed_events(open_match) == expected
    assert log(open_match) == [
        "rejected Goal at 0:43",
        "accepted Corner at 1:20",
        "edited Penalty at 2:00 to Free kick at 2:05",
        "added Red card at 2:40",
    ]
    assert {decision.user for decision in open_match.decisions.all()} == {admin.user}

    decide(admin, open_match, "reopen", goal)
    assert agreed_events(open_match) == [("Goal", 43), *expected]


def test_events_keep_their_ids_as_marks_arrive(events, watch, fans, admin, open_match):
    watch(fans[3], ("Goal", 40), ("Corner", 81))
    assert [each["id"] for each in state(admin, open_match)["events"]] == [each["id"] for each in events]


def test_a_vote_that_was_under_way_cannot_undo_a_decision(events, watch, fans, admin, open_match, monkeypatch):
    vote = consensus.reach_consensus

    def vote_while_the_analyst_decides(*arguments, **options):
        monkeypatch.undo()
        decide(admin, open_match, "reject", events[0])
        return vote(*arguments, **options)

    watch(fans[3], ("Goal", 40))
    monkeypatch.setattr(consensus, "reach_consensus", vote_while_the_analyst_decides)
    assert agreed_events(open_match) == [("Penalty", 120)]


def test_verifying_a_stretch_settles_it_against_later_marks(events, watch, fans, admin, open_match):
    stretch = state(admin, open_match)["stretches"][0]
    after = decide(admin, open_match, "verify", stretch).json()
    assert [each["status"] for each in after["events"]] == ["accepted", "rejected", "accepted"]
    for fan in fans:
        watch(fan, ("Red card", 160))
    assert agreed_events(open_match) == [("Goal", 43), ("Penalty", 120)]
    assert state(admin, open_match)["events"][-1]["is_disputed"]
    decide(admin, open_match, "unverify", stretch)
    assert agreed_events(open_match)[-1] == ("Red card", 160)


def test_an_event_of_another_match_cannot_be_touched(events, admin, match, open_match):
    assert decide(admin, match, "reject", events[0]).status_code == 400
    assert decide(admin, match, "accept", mark(match, "Corner", 5, id=events[0]["id"])).status_code == 400
    assert decide(admin, match, "verify", state(admin, open_match)["stretches"][0]).status_code == 404
    assert agreed_events(open_match) == [("Goal", 43), ("Penalty", 120)]


def test_a_promotion_does_not_raise_earlier_marks(events, fans, open_match):
    fans[0].user.memberships.update(role="analyst")
    send(fans[0], f"{open_match.get_absolute_url()}annotate/work", marks=[mark(open_match, "Red card", 300)])
    assert agreed_events(open_match) == [("Goal", 43), ("Penalty", 120), ("Red card", 300)]
