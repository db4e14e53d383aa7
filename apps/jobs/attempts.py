"""One worker's try at one job: its heartbeat, its progress, and the single commit that publishes its result."""

import errno
import logging
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from apps.jobs import services
from apps.jobs.models import Job
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.timeline import format_time

HEARTBEAT_SECONDS = 0.5
_PACE_KNOWN_AFTER_SECONDS = 1

logger = logging.getLogger(__name__)


class StoppedError(Exception):
    """The attempt must end: the job was cancelled or given to another worker, or this worker is shutting down."""


class _MovableFile(File[bytes]):
    def temporary_file_path(self) -> str:
        """Let a storage on the same disk move the file instead of copying it."""
        return str(self.name)


def attempt_name(job: Job) -> str:
    return f"{job.id}-{job.attempt}"


class Attempt:
    def __init__(self, job: Job, *, is_stopping: Callable[[], bool], watcher: Progress) -> None:
        self.job = job
        self.scratch: Path = settings.SCRATCH_DIR / attempt_name(job)
        self._is_stopping, self._watcher = is_stopping, watcher
        self._stage, self._progress = "Starting", 0.0
        self._seconds_left: float | None = None
        self._unpublished: list[str] = []
        self._over = threading.Event()

    def stage(self, name: str, start: float, end: float) -> Progress:
        """Begin a stage that covers `start` to `end` of the job. Its callback raises if the attempt must stop."""
        began = time.monotonic()

        def report(fraction: float) -> None:
            if self._over.is_set() or self._is_stopping():
                raise StoppedError
            self._stage, self._progress = name, start + (end - start) * fraction
            spent, done = time.monotonic() - began, self._progress - start
            is_known = spent > _PACE_KNOWN_AFTER_SECONDS and done > 0
            self._seconds_left = spent / done * (1 - self._progress) if is_known else None
            self._watcher(self._progress)

        report(0)
        return report

    def store(self, path: Path, folder: str) -> str:
        """Move a scratch file into storage under this attempt's name. It is removed unless the attempt publishes."""
        with path.open("rb") as file:
            os.fsync(file.fileno())
            name = f"{folder}/{path.stem}-{attempt_name(self.job)}{path.suffix}"
            self._unpublished.append(default_storage.save(name, _MovableFile(file, str(path))))
        return self._unpublished[-1]

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Commit a piece of the work that stands by itself, or nothing if the job is not ours."""
        with transaction.atomic():
            if not services.while_running(self.job).select_for_update().exists():
                raise StoppedError
            yield

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Commit what is written inside together with the job's completion, or nothing if the job is not ours."""
        with transaction.atomic():
            if not services.complete(self.job):
                raise StoppedError
            yield
            # Before the commit, so that an interruption can leave a spare file but never remove a published one.
            self._unpublished.clear()

    @contextmanager
    def running(self) -> Iterator[None]:
        heart = threading.Thread(target=self._beat, daemon=True)
        heart.start()
        try:
            self.scratch.mkdir(parents=True)
            yield
        finally:
            self._over.set()
            heart.join()
            shutil.rmtree(self.scratch, ignore_errors=True)
            for name in self._unpublished:
                default_storage.delete(name)

    def _beat(self) -> None:
        limit = self.job.time_limit_seconds
        deadline = time.monotonic() + limit
        while not self._over.wait(HEARTBEAT_SECONDS):
            try:
                if time.monotonic() > deadline:
                    services.fail(self.job, f"This took longer than its limit of {format_time(limit)}.")
                row = services.while_running(self.job)
                state = {"stage": self._stage, "progress": self._progress, "seconds_left": self._seconds_left}
                if not row.update(heartbeat_at=timezone.now(), **state):
                    self._over.set()
            except DatabaseError:
                logger.exception("Job %s missed a heartbeat.", self.job.id)
                connection.close()
        connection.close()


def attempt_job(
    job_id: object,
    work: Callable[[Attempt], None],
    *,
    is_stopping: Callable[[], bool] = lambda: False,
    watcher: Progress = ignore_progress,
) -> None:
    """Claim a job and do its work, which must end by publishing. However it ends, the row says so."""
    if is_stopping() or not (job := services.claim(job_id)):
        return
    attempt = Attempt(job, is_stopping=is_stopping, watcher=watcher)
    try:
        with attempt.running():
            work(attempt)
    except StoppedError:
        pass
    except BadInputError as error:
        services.fail(job, str(error))
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            services.fail(job, "The server's disk is full. Free some space, then retry.")
        # Once a job is cancelled or deleted, its files vanish under it, and the errors that follow mean nothing.
        elif services.while_running(job).exists():
            logger.exception("Job %s died in attempt %s.", job.id, job.attempt)
            services.record_death(job, "Something went wrong on the server.")
    finally:
        # Changes nothing unless the attempt was stopped or interrupted while the job was still its own.
        services.hand_back(job)
