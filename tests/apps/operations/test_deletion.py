import io
import uuid

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.test import Client

from apps.accounts.members import invite, issue_sign_in_link
from apps.accounts.models import Role, Team, User
from apps.accounts.tokens import find_token, issue_token
from apps.annotations.consensus import note_decision, refresh_events
from apps.annotations.labelling import labelling_of
from apps.annotations.marks import save_work
from apps.annotations.models import Decision, Event, Mark
from apps.detection.activation import activate, active_model, set_offered
from apps.jobs import services as jobs
from apps.jobs.models import Job, Status
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.matches.uploads import receive, start_upload
from apps.operations.arranging import join_matches
from apps.operations.deletion import delete_match, delete_team
from apps.training.datasets import set_sharing
from apps.training.downloads import request_download
from apps.training.models import Download
from apps.training.runs import start_runs
from workers.runner import run_in_foreground

PASSWORD = "correct horse battery"


def every_row():
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in apps.get_models()}


def rows_but_accounts():
    return {name: rows for name, rows in every_row().items() if name not in ("accounts.User", "sessions.Session")}


def test_a_team_goes_with_all_its_rows_and_files_once_its_name_is_typed(
    team, fill, add_match, short_clip, sign_in, stored_files
):
    add_match(Team.objects.create(slug="rivals", name="Rivals"), short_clip)
    rows_before, files_before = rows_but_accounts(), stored_files()
    uploader, _ = fill(team, "Ours")
    uploader.user.tokens.all().delete()
    receive(start_upload(team, uploader.user, file_name="a.mp4", size=9, details={}), 0, io.BytesIO(b"half").read)
    running = jobs.claim(start_runs(team, ["spotter"], {"window_seconds": 10})[0].job_id)
    admin = sign_in(team, Role.ADMIN)

    page = admin.post("/teams/first-team/delete/", {"name": "Rivals"}).text
    counts = ("4 matches", "1 unfinished upload", "1 reel", "1 share link", "1 model", "1 packed dataset", "1 job")
    assert [words for words in (*counts, "3 members", "Type “First team” to confirm") if words not in page] == []
    admin.post("/teams/first-team/delete/", {"name": " First team"})
    assert not jobs.while_running(running).exists()
    assert stored_files() == files_before
    assert rows_but_accounts() == rows_before | {"accounts.Team": list(Team.objects.filter(slug="rivals").values())}


def test_other_teams_keep_what_was_shared_from_a_deleted_teams_pages(team, label_matches, train, sign_in, stored_files):
    rivals = Team.objects.create(slug="rivals", name="Rivals")
    label_matches(team, 1, title="Private")
    theirs = label_matches(rivals, 3, skip=1)
    for each in (team, rivals):
        set_sharing(each, True)
    run = train(team, is_shared=True, epochs=1)
    set_offered(run.model, True)
    activate(rivals, run.model)
    [own] = start_runs(rivals, ["spotter"], {"window_seconds": 10}, is_shared=True)
    run_in_foreground(request_download(own.dataset, own.settings).job)
    [unfinished] = start_runs(team, ["spotter"], {"window_seconds": 10, "epochs": 2}, is_shared=True)
    jobs.claim(unfinished.job_id)

    delete_team(team, confirmed_name=team.name)
    assert active_model(rivals) == run.model
    assert sorted(rivals.datasets.values_list("number", flat=True)) == [1, 2]
    assert Job.objects.get(id=unfinished.job_id).status == Status.QUEUED
    assert not Download.objects.exists()
    kept = [run.model, rivals.label_imports.get(), *(match.parts.get() for match in theirs)]
    assert {name.parts[1] for name in stored_files()} == {str(row.id) for row in kept}
    assert "Private" not in str(every_row())
    for client in (sign_in(rivals, Role.VIEWER), sign_in(None, None, is_superuser=True)):
        assert run.name in client.get(f"/teams/rivals/models/reports/{run.job.report.id}/").text


def test_the_api_counts_and_deletes_only_with_the_name(admin, team, match, stored_files):
    client = Client(headers={"Authorization": f"Bearer {issue_token(admin.user, name='Script')}"})
    losses = client.get("/api/v1/teams/first-team/deletion/").json()
    assert (losses["matches"], losses["recording_bytes"]) == (1, match.parts.get().size)
    assert (
        client.patch("/api/v1/teams/first-team/", {"name": "Seniors"}, "application/json").json()["name"] == "Seniors"
    )
    for query in ("", "?name=First+team"):
        assert client.delete(f"/api/v1/teams/first-team/{query}").json()["errors"][0]["field"] == "name"
    assert client.delete("/api/v1/teams/first-team/?name=Seniors").status_code == 204
    assert (Team.objects.count(), stored_files()) == (0, [])


@pytest.mark.parametrize("by_site_admin", [False, True])
def test_an_account_goes_and_its_marks_and_events_stay(team, match, admin, sign_in, by_site_admin):
    cache.clear()
    labelling_of(match)
    person, fan = User.objects.create_user("zelda@example.org", PASSWORD, name="Zelda"), sign_in(team, Role.FAN).user
    team.memberships.create(user=person, role=Role.ADMIN)
    own, elsewhere = Client(), Client()
    for client in (own, elsewhere):
        client.post("/accounts/login/", {"login": person.email, "password": PASSWORD})
    goal = event_types(team)[0]
    mark = {"id": str(uuid.uuid4()), "version": 1, "type": str(goal.id), "time": 3, "start": 2, "end": 4}
    assert save_work(match, person, None, marks=[mark], watched=[[0, 10]]) == {}
    Decision.objects.create(match=match, user=person, summary="accepted a goal")
    refresh_events(match)
    start_upload(team, person, file_name="Zelda.mp4", size=9, details={})
    token, links = issue_token(person, name="Zelda's"), [invite(team, Role.ADMIN, days=None, by=person).link]
    links += [issue_sign_in_link(person, by=admin.user), issue_sign_in_link(fan, by=person)]
    labels = list(Mark.objects.values()), list(Event.objects.agreed().values())
    assert "<b>1 mark</b> and <b>1 agreed event</b>" in admin.get(f"{match.get_absolute_url()}delete/").text

    assert "not your password" in own.post("/account/delete/", {"password": "a guess"}).text
    if by_site_admin:
        reply = sign_in(None, None, is_superuser=True).post(f"/users/{person.id}/delete/", follow=True)
    else:
        reply = own.post("/account/delete/", {"password": PASSWORD}, follow=True)
    assert "The account is deleted" in reply.text
    assert "zelda" not in f"{every_row()} {[each.get_decoded() for each in Session.objects.all()]}".lower()
    assert (find_token(token), elsewhere.get("/account/").status_code) == (None, 302)
    assert [Client().get(link).status_code for link in links] == [404] * 3
    note_decision(match)
    assert "Deleted account" in admin.get(f"{match.get_absolute_url()}adjudicate/state").text
    assert (list(Mark.objects.values()), list(Event.objects.agreed().values())) == labels


def test_the_last_admin_of_a_team_or_of_the_site_is_told_what_to_do_first(admin, team, sign_in):
    assert "has no other member" in admin.get("/account/delete/").text
    fan, site_admin = sign_in(team, Role.FAN), sign_in(None, None, is_superuser=True)
    for client, remedy in ((admin, "make someone else an admin"), (site_admin, "make someone else a site admin")):
        assert remedy in client.post("/account/delete/", follow=True).text
    assert User.objects.filter(is_active=True).count() == 3
    for client in (fan, admin):
        client.post("/account/delete/")
    assert list(User.objects.filter(is_deleted=False)) == [site_admin.user]


def test_deleting_a_match_that_was_joined_to_another_meanwhile_takes_none_of_its_files(
    add_match, team, season, stored_files
):
    kept, gone = (add_match(team, path) for path in list(season)[:2])
    as_read = Match.objects.prefetch_related("parts").get(id=gone.id)
    join_matches(kept, [gone])
    files = stored_files()
    delete_match(as_read)
    assert (stored_files(), Match.objects.get().parts.count()) == (files, 2)
