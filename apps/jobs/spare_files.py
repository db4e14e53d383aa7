"""Delete stored files by way of a row, so that a crash or an outage delays a deletion and never forgets it."""

import logging
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from apps.jobs.models import Job, SpareFile, Status
from sadc_platform.locks import is_held_elsewhere
from sadc_platform.stores import store
from sadc_platform.stores.base import StoreError

BACKUP_LOCK = "backup"

_MOST_IN_A_SWEEP = 50

logger = logging.getLogger(__name__)


def discard_file(name: str | None) -> None:
    """Delete a file once the present transaction commits. In a bucket, which can be slow, the sweeper does it."""
    if name:
        row = SpareFile.objects.create(name=name)
        if not settings.S3_URL:
            transaction.on_commit(partial(_remove, SpareFile.objects.filter(id=row.id)))


def discard_folder(name: str) -> None:
    discard_file(f"{name}/")


def remove_spare_files() -> None:
    # One query, because an attempt that publishes drops its rows and stops running in one commit.
    running = Job.objects.filter(id=OuterRef("job_id"), attempt=OuterRef("attempt"), status=Status.RUNNING)
    # At random, so that files which the store refuses to delete cannot keep the others waiting.
    _remove(SpareFile.objects.exclude(Exists(running)).order_by("?")[:_MOST_IN_A_SWEEP])


def _remove(rows: QuerySet[SpareFile]) -> None:
    spare = list(rows)
    # A backup that is under way may have seen the rows that named these files.
    if spare and not is_held_elsewhere(BACKUP_LOCK):
        for row in spare:
            try:
                store().delete(row.name)
            except StoreError as error:
                logger.warning("%s will be deleted later. %s", row.name, error)
                continue
            except OSError as error:
                logger.warning("%s cannot be deleted: %s", row.name, error)
            row.delete()
