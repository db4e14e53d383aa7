from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.accounts.models import Role, Team
from apps.accounts.tokens import issue_token
from apps.jobs.models import Job, Process, SpareFile, Status
from apps.jobs.sweeper import sweep_jobs
from apps.matches.room import used_bytes
from apps.matches.uploads import start_upload


@pytest.fixture
def site_admin(sign_in):
    return sign_in(None, None, is_superuser=True)


def job(team, status, queue="reels", **fields):
    return Job.objects.create(team=team, kind="render", queue=queue, status=status, time_limit_seconds=9, **fields)


def process(role, *, silent_for=timedelta(hours=-1), machine="one"):
    times = {"started_at": timezone.now(), "seen_at": timezone.now() - silent_for}
    Process.objects.create(machine=machine, role=role, pid=1, disk_bytes=9 * 10**9, free_bytes=4 * 10**9, **times)


def test_it_warns_while_jobs_have_no_worker_and_while_there_is_no_sweeper(site_admin, team):
    job(team, Status.QUEUED)
    process("reels", silent_for=timedelta(minutes=5))
    page = site_admin.get("/operations/").text
    for words in ("1 job is waiting in the reels queue", "No sweeper", "reels: silent", "4 GB free of 9 GB"):
        assert words in page
    process("reels")
    process("sweeper")
    assert "notice error" not in site_admin.get("/operations/").text


def test_failed_jobs_show_their_cause_and_are_retried_singly_or_all(site_admin, team):
    first, *_ = (job(team, Status.FAILED, error=f"Cause {number}", deaths=2) for number in range(3))
    job(team, Status.CANCELLED)
    assert "Cause 0" in site_admin.get("/operations/").text
    page = site_admin.post(f"/operations/retry/{first.id}/", follow=True).text
    assert ("Cause 0" in page, "Cause 1" in page) == (False, True)
    assert "2 jobs are waiting again" in site_admin.post("/operations/retry/", follow=True).text
    sweep_jobs()
    assert list(Job.objects.unfinished().values_list("deaths", "error", "sends")) == [(0, "", 1)] * 3


def test_the_number_of_queries_does_not_grow_with_teams_jobs_or_machines(site_admin):
    counts = []
    for number in range(3):
        job(Team.objects.create(slug=f"team-{number}"), Status.FAILED)
        process("web", machine=str(number))
        with CaptureQueriesContext(connection) as queries:
            site_admin.get("/operations/")
        counts.append(len(queries))
    assert counts == counts[:1] * 3


def test_metrics_need_their_token(site_admin, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "letmein"
    for header in ("", "Bearer ", "Bearer letmei", "Basic letmein", f"Bearer {issue_token(site_admin.user, name='A')}"):
        assert site_admin.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_the_upload_page_and_the_api_give_the_figures_that_are_enforced(admin, sign_in, team, match, settings):
    settings.METRICS_TOKEN, settings.TEAM_QUOTA_BYTES = "letmein", 10**9
    start_upload(team, admin.user, file_name="a.mp4", size=5 * 10**6, details={})
    Job.objects.filter(id=job(team, Status.QUEUED).id).update(created_at=timezone.now() - timedelta(days=1))
    SpareFile.objects.create(name="gone")
    SpareFile.objects.create(name="being stored", job_id=job(team, Status.RUNNING, "training").id)
    process("training")
    text = admin.get("/metrics", headers={"Authorization": "Bearer letmein"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    figures = {" ".join([each.name.removeprefix("sadc_"), *each.labels.values()]): each.value for each in samples}
    expected = {"jobs reels waiting": 1, "jobs training running": 1, "workers training": 1, "workers reels": 0}
    expected |= {"sweeper_up": 0, "files_to_delete": 1, "uploads under_way": 1, "disk_free_bytes one": 4e9}
    expected |= {"team_used_bytes first-team": used_bytes(team), "team_quota_bytes first-team": 1e9}
    assert {name: figures[name] for name in expected} == expected
    assert figures["oldest_wait_seconds reels"] >= 24 * 3600
    assert ("store_free_bytes" in figures) == (not settings.S3_URL)

    assert "MB of the team's 1 GB" in admin.get("/teams/first-team/upload/").text
    for client, shown in ((admin, (used_bytes(team), 10**9)), (sign_in(team, Role.FAN), (None, None))):
        token = {"Authorization": f"Bearer {issue_token(client.user, name='Script')}"}
        read = client.get("/api/v1/teams/first-team/", headers=token).json()
        assert (read["used_bytes"], read["quota_bytes"]) == shown
