"""A request either does what it says or is refused."""

import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.models import Role, Team
from apps.annotations.models import Mark
from apps.matches.models import Upload
from tests.support.server import tus_metadata


def blamed(reply):
    return reply.status_code, [each["field"] for each in reply.json()["errors"]]


@pytest.fixture
def event(api, open_match):
    return api.ask("POST", "events/", {"match": open_match.id, "type": "Goal", "time": 50, "player": "7"}).json()


def test_an_unknown_name_is_refused_wherever_it_is(api, open_match, event):
    mark = {"type": "Goal", "time": 5}
    for method, path, body, field in [
        ("GET", f"events/?match_id={open_match.id}", None, "match_id"),
        ("GET", "events/?is_disputed=yes", None, "is_disputed"),
        ("GET", f"matches/{open_match.id}/moments/?score=1", None, "score"),
        ("POST", "reels/", {"match_id": open_match.id}, "match_id"),
        ("POST", "marks/", {"match": open_match.id, "marks": [mark, mark | {"plyer": "9"}]}, "marks.1.plyer"),
        ("PATCH", f"events/{event['id']}/", {"status": "rejected"}, "status"),
        ("PATCH", f"matches/{open_match.id}/", {"is_open_to_fans": False}, "is_open_to_fans"),
    ]:
        assert blamed(api.ask(method, path, body)) == (400, [field])
    assert "Did you mean match?" in api.ask("POST", "reels/", {"match_id": open_match.id}).text


def test_what_was_read_can_be_sent_back_with_a_change(api, open_match, event):
    reel = api.ask("POST", "reels/", {"match": open_match.id, "render": False}).json()
    for path, name in [
        (f"matches/{open_match.id}/", "title"),
        (f"events/{event['id']}/", "note"),
        (f"reels/{reel['id']}/", "title"),
    ]:
        assert api.ask("PATCH", path, api.read(path) | {name: "New"}).json()[name] == "New"


def test_a_batch_is_never_stored_in_part(api, open_match):
    mark = {"id": uuid.uuid4(), "type": "Goal", "time": 5}
    for work, field in [
        ({}, "marks"),
        ({"marks": [mark, mark]}, "marks.1.id"),
        ({"watched": [[0, 9], [90, 20]]}, "watched.1"),
        ({"watched": [[900, 999]]}, "watched.0"),
    ]:
        assert blamed(api.ask("POST", "marks/", {"match": open_match.id} | work)) == (400, [field])
    assert not Mark.objects.exists()


def test_a_rejected_event_stays_out_until_it_is_accepted(api, open_match, event):
    path = f"events/{event['id']}/"
    api.ask("POST", f"{path}reject/")
    assert api.ask("PATCH", path, {"note": "Offside"}).status_code == 409
    found = [
        len(api.read(f"events/?{query}")["results"])
        for query in ("status=", "is_disputed=false", "status=rejected&player=7")
    ]
    assert found == [0, 0, 1]
    assert api.ask("POST", f"{path}accept/").json()["status"] == "accepted"
    moved = api.ask("PATCH", path, {"time": 200}).json()
    assert [moved[name] - event[name] for name in ("start", "time", "end")] == [150] * 3
    assert [each["summary"].split()[0] for each in api.read(f"matches/{open_match.id}/decisions/")] == [
        "edited",
        "accepted",
        "rejected",
        "added",
    ]


def test_a_reels_errors_name_the_clip_or_the_state(api, open_match):
    path = f"reels/{api.ask('POST', 'reels/', {'match': open_match.id, 'render': False}).json()['id']}/"
    clip = {"match": open_match.id, "start": 1}
    assert blamed(api.ask("PATCH", path, {"clips": [clip | {"end": 5}, clip]})) == (400, ["clips.1.end"])
    assert blamed(api.ask("PATCH", path, {"clips": [clip | {"end": 5, "match": uuid.uuid4()}]})) == (
        400,
        ["clips.0.match"],
    )
    assert (api.ask("PATCH", path, {"version": 9}).status_code, api.ask("GET", f"{path}file/").status_code) == (
        409,
        409,
    )


def test_import_choices_are_followed_or_refused(api, match):
    file = SimpleUploadedFile("a.txt", b"1\t2\tZork\n3\t4\tGoal\n")
    path = (
        f"imports/{api.post('/api/v1/imports/', {'file': file, 'match': match.id, 'only_preview': True}).json()['id']}/"
    )
    for choices, field in [
        ({"types": {"Zorg": "out"}}, "types.zorg"),
        ({"types": {"Zork": "skip"}}, "types.zork"),
        ({"matches": {"a": "out"}}, "matches.a"),
    ]:
        assert blamed(api.ask("POST", f"{path}confirm/", choices)) == (400, [field])
    api.ask("POST", f"{path}preview/", {"types": {"Zork": "out"}})
    chosen = api.ask("POST", f"{path}preview/", {"types": {"GOAL": "out"}}).json()["choices"]["types"]
    assert chosen == {"zork": "out", "goal": "out"}


def test_closing_and_opening_a_match_loses_neither_answers_nor_its_setting(api, api_as, team, open_match):
    fan, path = api_as(team, Role.FAN), f"matches/{open_match.id}/"
    api.ask("PUT", f"{path}fans/", {"is_open": True, "viewers_wanted": 7})
    clip = fan.read(f"{path}review/")[0]
    api.ask("PUT", f"{path}fans/", {"is_open": False})
    assert fan.ask("POST", f"{path}review/", {"answers": [{"id": clip["id"], "type": None}]}).status_code == 204
    api.ask("PUT", f"{path}fans/", {"is_open": True})
    assert (api.read(f"{path}progress/")["viewers_wanted"], clip in fan.read(f"{path}review/")) == (7, False)


def test_an_analyst_invites_only_to_a_match_which_settles_the_team(api_as, team, match):
    analyst = api_as(team, Role.ANALYST)
    analyst.user.memberships.create(team=Team.objects.create(slug="reserves", name="Reserves"), role=Role.ANALYST)
    assert analyst.ask("POST", "invitations/", {"team": team.slug}).status_code == 403
    assert analyst.ask("POST", "invitations/", {"match": match.id}).json()["team"] == team.slug


def test_a_join_answers_with_the_job_to_wait_for(api, match, open_match):
    reply = api.ask("POST", f"matches/{open_match.id}/join/", {"matches": [match.id]})
    assert (reply.json()["status"], reply["Location"]) == ("queued", f"/api/v1/jobs/{reply.json()['id']}/")


def test_a_retried_tus_creation_makes_one_upload(api):
    headers = {"Tus-Resumable": "1.0.0", "Upload-Length": "9", "Upload-Metadata": tus_metadata(filename="a.mp4")}
    places = {api.ask("POST", "uploads/", **headers, **{"Idempotency-Key": "a"})["Location"] for _ in range(2)}
    assert (len(places), Upload.objects.count()) == (1, 1)


def test_a_team_that_is_not_the_matchs_is_refused(api, match):
    other = Team.objects.create(slug="second-team", name="Second team")
    other.memberships.create(user=api.user, role=Role.ADMIN)
    for path in ("reels/", "invitations/"):
        assert blamed(api.ask("POST", path, {"match": match.id, "team": other.slug})) == (400, ["match"])
        assert blamed(api.ask("POST", path, {})) == (400, ["team"])
        assert api.ask("POST", path, {"match": match.id}).json()["team"] == match.team.slug
