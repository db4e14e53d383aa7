import uuid
from datetime import timedelta

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.accounts.models import ApiToken, Invitation, KeyedRequest, Role
from apps.annotations.models import Mark
from apps.jobs.models import Job
from apps.matches.models import Match
from apps.operations.arranging import join_matches
from tests.support.labelled import write_script_labels
from workers.runner import run_in_foreground


def errors(reply):
    return reply.status_code, [(each["field"], each["code"]) for each in reply.json()["errors"]]


def all_pages(api, path):
    rows, url = [], f"/api/v1/{path}"
    while url:
        page = api.get(url).json()
        rows, url = [*rows, *page["results"]], page["next"]
    return rows


def test_a_token_is_stored_hashed_and_stops_when_it_expires_or_is_revoked(api, admin):
    token = ApiToken.objects.get(user=api.user)
    assert api.token not in str(vars(token))
    assert (api.read("me/")["email"], api.read("tokens/")["results"][0]["name"]) == (api.user.email, "Tests")
    for header in ("", "Bearer", "Bearer wrong", f"Basic {api.token}", "Bearer é"):
        reply = Client().get("/api/v1/matches/", headers={"Authorization": header})
        assert (reply.status_code, reply["WWW-Authenticate"]) == (401, 'Bearer realm="SADC"')
    ApiToken.objects.update(expires_at=timezone.now())
    assert errors(api.ask("GET", "me/")) == (401, [(None, "authentication_failed")])
    ApiToken.objects.update(expires_at=timezone.now() + timedelta(days=1))
    assert api.ask("DELETE", f"tokens/{token.id}/").status_code == 204
    assert api.ask("GET", "me/").status_code == 401


def test_the_page_shows_a_token_once(admin):
    secret = admin.post("/account/tokens/", {"name": "Nightly", "days": 30, "is_read_only": "on"}).context["secret"]
    assert Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    page = admin.get("/account/tokens/").text
    assert ("Nightly" in page, secret in page) == (True, False)


def test_too_many_requests_are_told_how_long_to_wait(api, api_as, team, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE = 3
    monkeypatch.setattr("apps.api.access.time", type("Clock", (), {"time": lambda: 6015.0}))
    *allowed, refused = (api.ask("GET", "me/") for _ in range(4))
    assert ({each.status_code for each in allowed}, errors(refused), refused["Retry-After"]) == (
        {200},
        (429, [(None, "throttled")]),
        "45",
    )
    assert api_as(team, Role.VIEWER).ask("GET", "me/").status_code == 200


def test_every_error_has_one_shape_and_names_its_field(api, match):
    marks = [{"type": "Goal", "time": 3}, {"type": "goal", "time": 500}]
    assert errors(api.ask("POST", "marks/", {"match": match.id, "marks": marks})) == (
        400,
        [("marks.1.time", "invalid")],
    )
    assert not Mark.objects.exists()
    assert errors(api.ask("POST", "marks/", {"match": match.id, "marks": [{"type": "Goal", "time": "nan"}]}))[1] == [
        ("marks.0.time", "invalid")
    ]
    assert errors(api.ask("PATCH", f"matches/{match.id}/", {"date": "soon"})) == (400, [("date", "invalid")])
    assert errors(api.ask("POST", "event-types/", {"name": "GOAL"})) == (400, [("name", "invalid")])
    assert errors(api.ask("GET", "matches/?status=odd")) == (400, [("status", "invalid_choice")])
    assert errors(api.ask("GET", "matches/?cursor=x")) == (400, [("cursor", "invalid")])
    assert errors(api.ask("POST", "marks/", "[" * 100_000)) == (400, [(None, "parse_error")])
    assert errors(api.ask("POST", "marks/", [])) == (400, [(None, "invalid")])
    assert errors(api.ask("POST", "marks/", {"note": "x" * 3_000_000})) == (400, [(None, "parse_error")])
    assert errors(api.ask("POST", "matches/", {})) == (415, [(None, "unsupported_media_type")])
    assert errors(api.ask("PUT", "matches/", {})) == (405, [(None, "method_not_allowed")])
    for path in ("nothing/", "matches", "matches/12/", f"matches/{uuid.uuid4()}/"):
        assert errors(api.ask("GET", path)) == (404, [(None, "not_found")])


def test_a_retried_create_creates_once(api, api_as, team):
    key = {"Idempotency-Key": "a"}
    assert api.ask("POST", "invitations/", {"role": "king"}, **key).status_code == 400
    first, again = (api.ask("POST", "invitations/", {}, **key) for _ in range(2))
    assert (again.status_code, again.json(), Invitation.objects.count()) == (201, first.json(), 1)
    assert errors(api.ask("POST", "invitations/", {"days": 1}, **key)) == (422, [(None, "key_reused")])
    assert api_as(team, Role.ADMIN).ask("POST", "invitations/", {}, **key).json() != first.json()
    KeyedRequest.objects.update(status=None)
    assert errors(api.ask("POST", "invitations/", {}, **key)) == (409, [(None, "in_progress")])


def test_a_form_upload_makes_one_match_whose_job_can_be_waited_for_and_cancelled(api, short_clip, settings, tmp_path):
    def upload(path=short_clip, **details):
        with path.open("rb") as file:
            return api.post("/api/v1/matches/", {"file": file, **details})

    created = upload(home="Us", away="Them", date="2027-01-02")
    match, job_url = created.json(), created["Location"].removeprefix("/api/v1/")
    assert (created.status_code, match["title"], match["job"]["status"]) == (202, "Us v Them", "queued")
    assert (upload().status_code, Match.objects.count()) == (200, 1)
    assert errors(api.ask("GET", f"matches/{match['id']}/moments/")) == (409, [(None, "not_ready")])
    assert (
        api.ask("POST", f"{job_url}cancel/").json()["status"] == api.read(f"{job_url}?wait=30")["status"] == "cancelled"
    )
    assert api.ask("POST", f"{job_url}retry/").status_code == 202
    run_in_foreground(Job.objects.get())
    assert len(api.read(f"matches/{match['id']}/moments/")["events"]) == 1

    (text := tmp_path / "notes.mp4").write_text("Not a recording")
    assert errors(upload(text)) == (400, [("file", "invalid")])
    settings.MAX_FILE_BYTES = 10
    assert errors(upload()) == (413, [(None, "too_large")])
    assert list(settings.FILE_UPLOAD_TEMP_DIR.iterdir()) == []


def test_pages_hold_each_row_once_in_match_order_across_parts(api, team, label_matches):
    first, second = label_matches(team, 2)
    join_matches(first, [second])
    times = [time for time in (5, 100, 100, 100, 200, 300) for _ in range(3)]
    made = api.ask(
        "POST", "marks/", {"match": first.id, "marks": [{"type": "Corner", "time": at} for at in times]}
    ).json()
    assert [mark["time"] for mark in made] == times
    chosen = f"marks/?type={made[0]['type']}&limit=4"
    assert [mark["time"] for mark in all_pages(api, f"{chosen}&match={first.id}")] == times
    assert [mark["time"] for mark in all_pages(api, f"{chosen}&match={first.id}&ordering=-time")] == times[::-1]
    assert sorted(mark["id"] for mark in all_pages(api, chosen)) == sorted(mark["id"] for mark in made)
    assert (
        len(all_pages(api, f"events/?match={first.id}&limit=3"))
        == len(api.read(f"events/?match={first.id}")["results"])
        > 8
    )
    assert len(all_pages(api, "jobs/?limit=1")) == Job.objects.count()


def test_each_list_makes_as_many_queries_for_many_rows_as_for_one(team, fill, api):
    fill(team, "Ours")
    paths = Client().get("/api/v1/schema/").json()["paths"]
    lists = [
        path
        for path, methods in paths.items()
        if any(each["name"] == "cursor" for each in methods.get("get", {}).get("parameters", ()))
    ]
    api.read("me/")
    for path in lists:
        counts = []
        for limit in (1, 500):
            with CaptureQueriesContext(connection) as queries:
                assert api.get(path, {"limit": limit}).status_code == 200
            counts.append(len(queries))
        assert counts[0] == counts[1], path
    assert len(lists) == 22


def test_a_fan_annotates_a_stretch_and_sees_only_their_own_marks(api, api_as, team, open_match):
    fan = api_as(team, Role.FAN)
    api.ask("POST", "marks/", {"match": open_match.id, "marks": [{"type": "Goal", "time": 50}]})
    stretch = fan.ask("POST", "stretches/", {"match": open_match.id}).json()
    work = {
        "match": open_match.id,
        "marks": [{"type": "Goal", "time": stretch["span"][0] + 9}],
        "watched": [stretch["span"]],
    }
    assert fan.ask("POST", "marks/", work).status_code == 403
    [mark] = fan.ask("POST", "marks/", work | {"stretch": stretch["id"]}).json()
    assert fan.ask("PATCH", f"marks/{mark['id']}/", {"player": "9"}).json() == mark | {"player": "9"}
    assert [each["id"] for each in fan.read("marks/")["results"]] == [mark["id"]]
    assert fan.ask("POST", f"stretches/{stretch['id']}/finish/").json()["state"] == "finished"
    assert "finished" in fan.ask("DELETE", f"marks/{mark['id']}/").json()["errors"][0]["message"]
    assert api.read(f"matches/{open_match.id}/progress/")["watched"] == [stretch["span"]]


def test_labels_go_in_by_a_draft_and_through_training_come_out_as_a_report(api, team, season, add_match, tmp_path):
    matches = [add_match(team, path) for path in list(season)[:3]]
    labels = write_script_labels(tmp_path / "labels.csv", {path.name: season[path] for path in list(season)[:3]})
    with labels.open("rb") as file:
        draft = api.post("/api/v1/imports/", {"file": file, "only_preview": True}).json()
    assert api.read(f"imports/{draft['id']}/preview/")["rows"] == 12

    def finished(reply):
        assert reply.status_code == 202, reply.text
        run_in_foreground(Job.objects.get(id=reply["Location"].split("/")[-2]))
        return reply.json()

    finished(api.ask("POST", f"imports/{draft['id']}/confirm/", {}))
    run = api.read(f"runs/{finished(api.ask('POST', 'runs/', {'window_seconds': 10, 'epochs': 2}))['id']}/")
    figures = api.read(f"reports/{run['report']}/figures/")
    assert len(run["history"]) == 2
    # Each of the test match's four events makes one or two windows an event.
    assert 4 <= figures["windows"]["tp"] + figures["windows"]["fn"] <= 8
    assert (
        api.ask("PATCH", f"teams/{team.slug}/training/", {"active_model": run["model"]}).json()["active_model"]
        == run["model"]
    )
    finished(api.ask("POST", "predictions/", {"model": run["model"]}))
    assert api.read(f"matches/{matches[0].id}/moments/")["model"] == f"model:{run['model']}"
