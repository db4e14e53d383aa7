"""What each machine does for itself: report its processes, and clear its own disk."""

import shutil
import socket
import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Protocol

from django.conf import settings
from django.db.models.functions import Now

from apps.jobs.attempts import attempt_name
from apps.jobs.models import Job, Process, Status
from sadc_platform.stores.copies import drop_copies

LIST_MISSING_FOR = timedelta(hours=1)


class Running(Protocol):
    id: uuid.UUID
    role: str
    pid: int
    started_at: datetime


def report(processes: Iterable[Running]) -> None:
    disk = shutil.disk_usage(settings.DATA_DIR)
    here = {"machine": socket.gethostname(), "disk_bytes": disk.total, "free_bytes": disk.free, "seen_at": Now()}
    Process.objects.bulk_create(
        [Process(id=each.id, role=each.role, pid=each.pid, started_at=each.started_at, **here) for each in processes],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["pid", "started_at", *here],
    )


def report_stopped(processes: Iterable[Running]) -> None:
    Process.objects.filter(id__in=[each.id for each in processes]).delete()


def forget_missing_processes() -> None:
    if (missing := Process.objects.filter(seen_at__lt=Now() - LIST_MISSING_FOR)).exists():
        missing.delete()


def tidy_machine() -> None:
    drop_copies(settings.COPIES_DIR)
    # A form upload that a killed web process was receiving.
    drop_copies(settings.FILE_UPLOAD_TEMP_DIR, unused_seconds=6 * 3600)
    # Folders are listed first: one made after that belongs to an attempt that the query may not have seen.
    if folders := list(settings.SCRATCH_DIR.iterdir()):
        live = {attempt_name(job) for job in Job.objects.filter(status=Status.RUNNING)}
        for folder in folders:
            if folder.name not in live:
                shutil.rmtree(folder, ignore_errors=True)
