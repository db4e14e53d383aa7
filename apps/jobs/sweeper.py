"""Make up for lost messages and dead workers."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.cache import caches
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone
from redis import RedisError

from apps.jobs import services
from apps.jobs.models import Job, Status

SILENT_AFTER = timedelta(seconds=12)

# Only the front of each queue is sent again, or a long backlog would fill the broker with copies of its messages.
RESENT_FROM_EACH_QUEUE = 100

logger = logging.getLogger(__name__)


def sweep_jobs() -> None:
    # By the database's clock, because those of a worker's machine and this one may disagree.
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat_at__lt=Now() - SILENT_AFTER)
    if silent.exists():
        with transaction.atomic():
            for job in silent.select_for_update(skip_locked=True):
                logger.warning("job=%s went silent in attempt %s.", job.id, job.attempt)
                services.record_death(job, "The worker stopped in the middle, perhaps for lack of memory.")
    queued = Job.objects.filter(status=Status.QUEUED)
    for queue in set(queued.values_list("queue", flat=True).distinct()):
        for job in queued.filter(queue=queue).order_by("created_at")[:RESENT_FROM_EACH_QUEUE]:
            if job.resend_at <= timezone.now() and not services.send(job):
                return


def skip_back_off_if_messages_were_lost() -> None:
    """A note is kept where the messages are. It is gone after Redis is emptied, and without Redis after a restart."""
    with suppress(RedisError):
        if caches["passing"].add("sweeper-was-here", True, timeout=None):
            Job.objects.filter(status=Status.QUEUED).update(sends=0, resend_at=timezone.now())
