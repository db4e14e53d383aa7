"""One worker's try at one job: its heartbeat, its progress, and the single commit that publishes its result."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models.functions import Now

from apps.jobs import services
from apps.jobs.allowance import DISK_IS_FULL, Allowance, is_from_a_full_disk
from apps.jobs.models import Job, SpareFile
from apps.jobs.spare_files import discard_file
from sadc_platform.connections import OUTAGE_ERRORS, wait_for_database
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.locks import take_turn
from sadc_platform.logs import working_on
from sadc_platform.stores import store, wait_for_store
from sadc_platform.stores.base import StoreError

HEARTBEAT_SECONDS = 0.5
_PACE_KNOWN_AFTER_SECONDS = 1

logger = logging.getLogger(__name__)


class StoppedError(Exception):
    """The attempt must end: the job was cancelled or given to another worker, or this worker is shutting down."""


def attempt_name(job: Job) -> str:
    return f"{job.id}-{job.attempt}"


class Attempt:
    def __init__(
        self, job: Job, *, is_stopping: Callable[[], bool], watcher: Progress, abort: Callable[[], None]
    ) -> None:
        self.job = job
        self.scratch: Path = settings.SCRATCH_DIR / attempt_name(job)
        self._is_stopping, self._watcher, self._abort = is_stopping, watcher, abort
        self._stage, self._progress = "Starting", 0.0
        self._seconds_left: float | None = None
        self._unpublished = SpareFile.objects.filter(job_id=job.id, attempt=job.attempt)
        self._stored: list[str] = []
        self._over, self._lost_database = threading.Event(), threading.Event()

    def stage(self, name: str, start: float, end: float) -> Progress:
        """Begin a stage that covers `start` to `end` of the job. Its callback raises if the attempt must stop."""
        began = time.monotonic()

        def report(fraction: float) -> None:
            if self._over.is_set() or self._is_stopping():
                raise StoppedError
            if self._lost_database.is_set():
                self._lost_database.clear()
                wait_for_database()
            self._stage, self._progress = name, start + (end - start) * fraction
            spent, done = time.monotonic() - began, self._progress - start
            is_known = spent > _PACE_KNOWN_AFTER_SECONDS and done > 0
            self._seconds_left = spent / done * (1 - self._progress) if is_known else None
            self._watcher(self._progress)

        report(0)
        return report

    def store(self, path: Path, folder: str) -> str:
        """Move a scratch file into storage under this attempt's name. It is removed unless the attempt publishes."""
        name = f"{folder}/{path.stem}-{attempt_name(self.job)}{path.suffix}"
        wait_for_database()
        SpareFile.objects.create(name=name, job_id=self.job.id, attempt=self.job.attempt)
        self._stored.append(name)
        store().move_in(path, name)
        return name

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Commit a piece of the work that stands by itself, or nothing if the job is not ours."""
        wait_for_database()
        with transaction.atomic():
            take_turn(self.job.team_id)
            if not services.while_running(self.job).select_for_update().exists():
                raise StoppedError
            yield

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Commit what is written inside together with the job's completion, or nothing if the job is not ours."""
        with self.saving():
            services.complete(self.job)
            self._unpublished.delete()
            yield
            # Before the commit, whose outcome a broken connection can leave unknown. If it fails, the rows remain.
            self._stored.clear()

    @contextmanager
    def running(self) -> Iterator[None]:
        heart = threading.Thread(target=self._beat, args=[Allowance(self.job)], daemon=True)
        heart.start()
        try:
            self.scratch.mkdir(parents=True)
            yield
        except StoreError:
            # Otherwise a short outage would use up the attempts of one waiting job after another.
            wait_for_store(lambda: self._over.is_set() or self._is_stopping())
            raise
        except Exception as error:
            # Asked before the scratch files are removed, which frees the space.
            if not isinstance(error, StoppedError | BadInputError) and is_from_a_full_disk(error):
                raise BadInputError(DISK_IS_FULL) from error
            raise
        finally:
            self._over.set()
            shutil.rmtree(self.scratch, ignore_errors=True)
            heart.join()
            wait_for_database()
            # The sweeper may have acted on a file's row while a superseded attempt was still storing the file.
            for name in self._stored:
                discard_file(name)

    def _beat(self, allowance: Allowance) -> None:
        while not self._over.wait(HEARTBEAT_SECONDS):
            try:
                row = services.while_running(self.job)
                if (cause := allowance.overrun()) and services.fail(self.job, cause):
                    self._abort()
                state = {"stage": self._stage, "progress": self._progress, "seconds_left": self._seconds_left}
                if not row.update(heartbeat_at=Now(), **state):
                    self._over.set()
            except OUTAGE_ERRORS as error:
                logger.warning("A heartbeat was missed: %s", error)
                self._lost_database.set()
                connection.close()
        connection.close()


def attempt_job(
    job_id: object,
    work: Callable[[Attempt], None],
    *,
    is_stopping: Callable[[], bool] = lambda: False,
    watcher: Progress = ignore_progress,
    abort: Callable[[], None] = lambda: None,
) -> None:
    """Claim a job and do its work, which must end by publishing. However it ends, the row says so.

    `abort` is called from another thread if the work passes a limit, since a decoder that is stuck reports no progress.
    """
    if is_stopping() or not (job := services.claim(job_id)):
        return
    attempt, began = Attempt(job, is_stopping=is_stopping, watcher=watcher, abort=abort), time.monotonic()
    with working_on(job.id, job.attempt):
        logger.info("Started: %s of %s.", job.kind, job.subject)
        try:
            with attempt.running():
                work(attempt)
            logger.info("Done in %.1f s.", time.monotonic() - began)
        except StoppedError:
            logger.info("Stopped.")
        except BadInputError as error:
            services.fail(job, str(error))
        except Exception as error:
            # Once a job is cancelled or deleted, its files vanish under it, and the errors that follow mean nothing.
            if services.while_running(job).exists():
                logger.exception("The attempt died.")
                cause = (
                    "The file store failed." if isinstance(error, StoreError) else "Something went wrong on the server."
                )
                services.record_death(job, cause)
        finally:
            # Changes nothing unless the attempt was stopped or interrupted while the job was still its own.
            services.hand_back(job)
