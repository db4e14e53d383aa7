"""Make up for lost messages and dead workers."""

import logging
import shutil
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from apps.jobs import services
from apps.jobs.attempts import attempt_name
from apps.jobs.models import Job, Status

SILENT_AFTER = timedelta(seconds=12)

logger = logging.getLogger(__name__)


def sweep_jobs() -> None:
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat_at__lt=timezone.now() - SILENT_AFTER)
    if silent.exists():
        with transaction.atomic():
            for job in silent.select_for_update():
                logger.warning("Job %s went silent in attempt %s.", job.id, job.attempt)
                services.record_death(job, "The worker stopped in the middle, perhaps for lack of memory.")
    for job in Job.objects.filter(status=Status.QUEUED, resend_at__lte=timezone.now()).order_by("created_at"):
        services.send(job)
    _remove_dead_scratch()


def resend_all_queued() -> None:
    """On start-up, skip the back-off: a worker that was stopped takes the messages it had fetched with it."""
    Job.objects.filter(status=Status.QUEUED).update(sends=0, resend_at=timezone.now())
    sweep_jobs()


def _remove_dead_scratch() -> None:
    # Folders are listed first: one made after that belongs to an attempt that the query may not have seen.
    folders = list(settings.SCRATCH_DIR.iterdir())
    if folders:
        live = {attempt_name(job) for job in Job.objects.filter(status=Status.RUNNING)}
        for folder in folders:
            if folder.name not in live:
                shutil.rmtree(folder, ignore_errors=True)
