"""Every change of a job's state. Each is a conditional update, so two processes cannot both make it."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from apps.accounts.models import Team
from apps.jobs.models import STOPPED, Job, JobKind, JobQuerySet, Status
from sadc_platform.celery import RUN_JOB_TASK, app

MOST_DEATHS = 3
FIRST_RESEND_SECONDS = 10
LONGEST_RESEND_SECONDS = 300

# Celery kills a worker this long after the job's own time limit, for work that is too stuck to notice that.
KILL_GRACE_SECONDS = 60

logger = logging.getLogger(__name__)


def enqueue(kind: JobKind, team: Team, subject: object) -> Job:
    job = _create(kind, team, subject)
    transaction.on_commit(partial(send, job))
    return job


def record_as_done(kind: JobKind, team: Team, subject: object) -> Job:
    """Stand for work that was done under another subject."""
    return _create(kind, team, subject, status=Status.DONE, progress=1, finished_at=timezone.now())


def _create(kind: JobKind, team: Team, subject: object, **state: Any) -> Job:
    limit = kind.time_limit_seconds
    return Job.objects.create(
        team=team, kind=kind.name, subject=str(subject), queue=kind.queue, time_limit_seconds=limit, **state
    )


def send(job: Job) -> bool:
    """Wake a worker. If the message cannot be sent or is lost, the sweeper sends another."""
    wait = min(FIRST_RESEND_SECONDS * 2 ** min(job.sends, 10), LONGEST_RESEND_SECONDS)
    try:
        Job.objects.filter(id=job.id).update(sends=F("sends") + 1, resend_at=timezone.now() + timedelta(seconds=wait))
        limit = job.time_limit_seconds + KILL_GRACE_SECONDS
        app.send_task(RUN_JOB_TASK, [str(job.id)], queue=job.queue, time_limit=limit, retry=False)
    except Exception as error:
        logger.warning("job=%s could not be sent, and will be sent again: %r", job.id, error)
        return False
    return True


@transaction.atomic
def claim(job_id: object) -> Job | None:
    """Start a new attempt, or return None if the job is not waiting for one."""
    rows = Job.objects.filter(id=str(job_id))
    claimed = rows.filter(status=Status.QUEUED).update(
        status=Status.RUNNING, attempt=F("attempt") + 1, heartbeat_at=Now()
    )
    return rows.get() if claimed else None


def while_running(job: Job) -> JobQuerySet:
    """Return the job's row if this attempt still owns it, and no row if not."""
    return Job.objects.filter(id=job.id, attempt=job.attempt, status=Status.RUNNING)


def complete(job: Job) -> None:
    while_running(job).update(status=Status.DONE, stage="", progress=1, finished_at=timezone.now())


def fail(job: Job, cause: str) -> bool:
    if was_running := while_running(job).update(status=Status.FAILED, error=cause, finished_at=timezone.now()):
        logger.info("job=%s failed: %s", job.id, cause)
    return bool(was_running)


def hand_back(job: Job) -> None:
    """Return a job to the queue on a clean shutdown, which does not count against it."""
    while_running(job).update(**_waiting())


def record_death(job: Job, cause: str) -> None:
    if job.deaths + 1 >= MOST_DEATHS:
        fail(job, f"{cause} This happened {MOST_DEATHS} times. The server's log has the details under job {job.id}.")
    else:
        while_running(job).update(deaths=F("deaths") + 1, **_waiting())


def cancel(job: Job) -> None:
    Job.objects.filter(id=job.id).unfinished().update(status=Status.CANCELLED, finished_at=timezone.now())


def retry(job: Job) -> None:
    if _start_afresh(Job.objects.filter(id=job.id, status__in=STOPPED)):
        job.refresh_from_db()
        transaction.on_commit(partial(send, job))


def retry_all_failed() -> int:
    """Queue every failed job again, and return how many. The sweeper sends their messages, a batch at a time."""
    return _start_afresh(Job.objects.filter(status=Status.FAILED))


def _start_afresh(jobs: JobQuerySet) -> int:
    return jobs.update(deaths=0, error="", finished_at=None, **_waiting())


def _waiting() -> dict[str, Any]:
    fresh = {"stage": "", "progress": 0, "seconds_left": None}
    return {"status": Status.QUEUED, "sends": 0, "resend_at": timezone.now(), **fresh}
