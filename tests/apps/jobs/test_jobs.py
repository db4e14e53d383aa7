import errno
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from redis import Redis

from apps.jobs import services
from apps.jobs.attempts import attempt_job
from apps.jobs.machine import tidy_machine
from apps.jobs.models import Job, JobKind, Queue, Status
from apps.jobs.sweeper import sweep_jobs
from sadc_platform.engine.errors import BadInputError
from tests.support.server import wait_for

KIND = JobKind("test", Queue.ANALYSIS, time_limit_seconds=60)


@pytest.fixture
def job(team):
    return services.enqueue(KIND, team, "subject")


def messages():
    if settings.REDIS_URL:
        return Redis.from_url(settings.REDIS_URL).llen(KIND.queue)
    return len(list(settings.QUEUE_DIR.glob("*.msg")))


def now_of(job):
    return Job.objects.get(id=job.id)


def go_silent(job):
    Job.objects.filter(id=job.id).update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    sweep_jobs()


def publish(attempt):
    (attempt.scratch / "result.txt").write_text("result")
    name = attempt.store(attempt.scratch / "result.txt", "results")
    with attempt.publishing():
        attempt.job.team.name = name[:100]
        attempt.job.team.save()


def raising(error):
    def work(_):
        raise error

    return work


def test_the_message_goes_only_after_the_commit(team):
    with transaction.atomic():
        services.enqueue(KIND, team, "subject")
        assert messages() == 0
    assert messages() == 1


def test_of_many_messages_only_one_claims(job):
    def claim(_):
        try:
            return services.claim(job.id)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(claimed is not None for claimed in pool.map(claim, range(16))) == 1


def test_a_finished_job_keeps_its_file_and_is_not_run_again(job, stored_files):
    for _ in range(2):
        attempt_job(job.id, publish)
    assert (now_of(job).status, now_of(job).attempt) == (Status.DONE, 1)
    assert [path.name for path in stored_files()] == [f"result-{job.id}-1.txt"]
    assert not list(settings.SCRATCH_DIR.iterdir())


def test_a_superseded_attempt_publishes_nothing(job, team, stored_files):
    def slow(attempt):
        (attempt.scratch / "late.txt").write_text("late")
        attempt.store(attempt.scratch / "late.txt", "results")
        go_silent(job)
        attempt_job(job.id, publish)
        with attempt.publishing():
            pytest.fail("published twice")

    attempt_job(job.id, slow)
    team.refresh_from_db()
    assert [path.name for path in stored_files()] == [f"result-{job.id}-2.txt"]
    assert team.name.endswith("-2.txt")


def test_a_failure_while_publishing_commits_nothing(job, team, stored_files):
    def half_publish(attempt):
        (attempt.scratch / "result.txt").touch()
        attempt.store(attempt.scratch / "result.txt", "results")
        with attempt.publishing():
            services.enqueue(KIND, team, "follow-up")
            raise BadInputError("No good.")

    attempt_job(job.id, half_publish)
    assert list(Job.objects.values_list("status", "error")) == [(Status.FAILED, "No good.")]
    assert stored_files() == []


def test_progress_reaches_the_row_and_cancelling_stops_the_work(job):
    def work(attempt):
        progress = attempt.stage("Listening", 0.2, 0.6)
        progress(0.5)
        wait_for(lambda: (now_of(job).stage, now_of(job).percent) == ("Listening", 40))
        services.cancel(job)
        wait_for(lambda: progress(0.6))

    attempt_job(job.id, work)
    assert (now_of(job).status, now_of(job).deaths) == (Status.CANCELLED, 0)
    services.retry(job)
    attempt_job(job.id, publish)
    assert now_of(job).status == Status.DONE


def test_a_job_past_its_time_limit_fails(team):
    job = services.enqueue(JobKind("test", Queue.ANALYSIS, time_limit_seconds=0), team, "subject")
    attempt_job(job.id, lambda attempt: wait_for(lambda: attempt.stage("Stuck", 0, 1)(0)))
    assert "longer than its limit" in now_of(job).error


@pytest.mark.parametrize(
    ("error", "cause"), [(BadInputError("No sound."), "No sound."), (OSError(errno.ENOSPC, ""), "disk is full")]
)
def test_what_no_retry_can_help_fails_at_once(job, error, cause):
    attempt_job(job.id, raising(error))
    assert now_of(job).status == Status.FAILED
    assert cause in now_of(job).error


@pytest.mark.parametrize("how", ["silence", "exception"])
def test_the_third_death_is_the_last(job, how):
    statuses = []
    for _ in range(3):
        if how == "silence":
            go_silent(services.claim(job.id))
        else:
            attempt_job(job.id, raising(RuntimeError("secret detail")))
        statuses.append(now_of(job).status)
    assert statuses == [Status.QUEUED, Status.QUEUED, Status.FAILED]
    assert "3 times" in now_of(job).error
    assert "secret" not in now_of(job).error


def test_a_clean_shutdown_is_not_counted(job):
    for _ in range(5):
        answers = iter([False, True])
        attempt_job(job.id, lambda attempt: attempt.stage("Listening", 0, 1), is_stopping=answers.__next__)
    with pytest.raises(KeyboardInterrupt):
        attempt_job(job.id, raising(KeyboardInterrupt()))
    assert (now_of(job).status, now_of(job).attempt, now_of(job).deaths) == (Status.QUEUED, 6, 0)


def test_a_waiting_job_is_sent_again_with_back_off_and_without_limit(job):
    sweep_jobs()
    assert messages() == 1
    waits = []
    for _ in range(20):
        Job.objects.update(resend_at=timezone.now())
        before = timezone.now()
        sweep_jobs()
        waits.append((now_of(job).resend_at - before).total_seconds() // 10 * 10)
    assert messages() == 21
    assert waits == [20, 40, 80, 160, *[300] * 16]


def test_a_job_survives_a_queue_that_is_down(team, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(services.app, "send_task", lambda *_, **__: raising(ConnectionError())(None))
        job = services.enqueue(KIND, team, "subject")
    Job.objects.update(resend_at=timezone.now())
    sweep_jobs()
    assert (now_of(job).status, messages()) == (Status.QUEUED, 1)


def test_a_machine_removes_only_dead_attempts_scratch(job):
    services.claim(job.id)
    for attempt in (0, 1):
        (settings.SCRATCH_DIR / f"{job.id}-{attempt}").mkdir()
    tidy_machine()
    assert [path.name for path in settings.SCRATCH_DIR.iterdir()] == [f"{job.id}-1"]
