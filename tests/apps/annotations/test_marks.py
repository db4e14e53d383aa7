import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.accounts.models import Role, Team
from apps.annotations.coverage import known_time, viewing_of
from apps.annotations.labelling import close_to_fans
from apps.annotations.models import Mark
from apps.matches.event_types import event_types
from tests.support.annotating import agreed_events, do_stretch, mark, page_data, send, take_stretch


@pytest.fixture
def work(fans, open_match):
    url, _ = take_stretch(fans[0], open_match)
    return lambda *marks, **body: send(fans[0], f"{url}work", marks=list(marks), **body)


def test_a_retry_or_a_late_request_changes_nothing(work, open_match):
    first = mark(open_match, "Goal", 40)
    moved = first | {"time": 41, "version": 2}
    for sent in (first, first, moved, first):
        assert work(sent).json() == {"refused": {}}
    assert list(Mark.objects.values_list("time", flat=True)) == [41]
    work(moved | {"version": 3, "deleted": True})
    work(moved)
    assert agreed_events(open_match) == []
    work(moved | {"version": 4})
    assert agreed_events(open_match) == [("Goal", 41)]


def test_one_bad_mark_costs_only_itself(work, open_match):
    rival_type = event_types(Team.objects.create(slug="rivals"))[0]
    bad = [
        mark(open_match, "Goal", 300),
        mark(open_match, "Goal", 40, type=str(rival_type.id)),
        mark(open_match, "Goal", 40, start=50),
        mark(open_match, "Goal", 40, note="a\0b"),
    ]
    refused = work(*bad, mark(open_match, "Corner", 90)).json()["refused"]
    assert [refused[each["id"]].partition(":")[0] for each in bad] == ["time", "type", "time", "note"]
    assert agreed_events(open_match) == [("Corner", 90)]


def test_nobody_can_overwrite_anothers_mark(work, open_match, admin):
    theirs = mark(open_match, "Goal", 40)
    send(admin, f"{open_match.get_absolute_url()}annotate/work", marks=[theirs])
    assert "taken" in work(theirs | {"version": 9, "deleted": True}).json()["refused"][theirs["id"]]
    assert agreed_events(open_match) == [("Goal", 40)]


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(field=st.sampled_from(["id", "version", "type", "time", "end", "tags", "side", "deleted"]), value=junk)
def test_junk_is_refused_or_stored_and_never_crashes(work, open_match, field, value):
    assert work(mark(open_match, "Goal", 40) | {field: value}).status_code in (200, 400)
    assert work(value, watched=[value]).status_code in (200, 400)


def test_only_what_was_watched_inside_the_stretch_is_recorded(work, fans, open_match):
    for spans in ([[10, 20], [19.9, 30]], [[10, 20]], [[170, 400]]):
        work(watched=spans)
    assert viewing_of(open_match, fans[0].user).watched == [(10, 30), (170, 180)]
    assert known_time(open_match).percent_watched == 6


def test_others_marks_and_the_detector_stay_hidden_until_the_stretch_is_watched_and_finished(fans, open_match, admin):
    inside, outside = mark(open_match, "Goal", 43, note="secret"), mark(open_match, "Goal", 223)
    send(admin, f"{open_match.get_absolute_url()}annotate/work", marks=[inside, outside])
    url, span = take_stretch(fans[0], open_match)
    send(fans[0], f"{url}work", watched=[[0, 100]])
    early = fans[0].post(f"{url}finish/", follow=True)
    assert "You have not watched 1:20" in early.text
    assert (page_data(early)["revealed"], page_data(early)["marks"]) == (None, [])
    assert inside["id"] not in early.text

    send(fans[0], f"{url}work", watched=[span])
    done = fans[0].post(f"{url}finish/", follow=True)
    revealed = page_data(done)["revealed"]
    assert ([event["time"] for event in revealed["events"]], len(revealed["moments"])) == ([43], 4)
    assert "secret" not in done.text


def test_finishing_locks_the_marks_but_a_retry_is_still_no_error(fans, open_match):
    made = mark(open_match, "Goal", 43)
    url, _ = do_stretch(fans[0], open_match, made)
    copied = mark(open_match, "Corner", 90)
    assert list(send(fans[0], f"{url}work", marks=[made, copied]).json()["refused"]) == [copied["id"]]
    next_url, span = take_stretch(fans[0], open_match)
    moved = mark(open_match, "Goal", span[0] + 5, id=made["id"], version=2)
    assert "finished" in send(fans[0], f"{next_url}work", marks=[moved]).json()["refused"][made["id"]]


def test_marks_made_offline_still_arrive_after_the_match_is_closed(work, open_match):
    close_to_fans(open_match)
    work(mark(open_match, "Goal", 40))
    assert agreed_events(open_match) == [("Goal", 40)]


def test_a_lone_analyst_labels_a_match_with_no_fans(sign_in, team, match):
    analyst, url = sign_in(team, Role.ANALYST), f"{match.get_absolute_url()}annotate/"
    marks = [mark(match, "Goal", 9, player="Number 9", tags=["header", " header "]), mark(match, "Goal attempt", 9)]
    send(analyst, f"{url}work", marks=marks, watched=[[0, 20]])
    assert sorted(agreed_events(match)) == [("Goal", 9), ("Goal attempt", 9)]
    assert match.events.get(player="Number 9").tags == ["header"]
    assert known_time(match).is_fully_watched
    assert {each["id"] for each in page_data(analyst.get(url))["marks"]} == {each["id"] for each in marks}


def test_a_signed_out_script_is_told_so(client):
    assert client.post(f"/stretches/{uuid.uuid4()}/work", headers={"Accept": "application/json"}).status_code == 401


def test_deleting_a_match_takes_its_labels_with_it(admin, fans, open_match):
    do_stretch(fans[0], open_match, mark(open_match, "Goal", 43))
    assert admin.post(f"{open_match.get_absolute_url()}delete/").status_code == 302
    assert not Mark.objects.exists()
