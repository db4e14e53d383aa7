"""The time, memory and disk that one attempt may use."""

import errno
import shutil
import time

from django.conf import settings

from apps.jobs.models import Job, Queue
from sadc_platform.confinement import OverLimitError, memory_bytes
from sadc_platform.engine.timeline import format_time

DISK_IS_FULL = "The server's disk is full. Free some space, then retry."

# Work that would take the last of a disk is stopped, so that people's marks can still be saved on it.
_LEAST_FREE_BYTES = 50 * 10**6

# The others read only features that SADC wrote itself, and their memory depends on the model.
_DECODING_QUEUES = (Queue.ANALYSIS, Queue.REELS, Queue.CONVERSION)


class Allowance:
    def __init__(self, job: Job) -> None:
        self._seconds, self._began = job.time_limit_seconds, time.monotonic()
        self._memory_before = memory_bytes() if job.queue in _DECODING_QUEUES else None
        self._free_before = _free_bytes()

    def overrun(self) -> str | None:
        """Return why the attempt must be stopped, if it must."""
        if time.monotonic() - self._began > self._seconds:
            return f"This took longer than its limit of {format_time(self._seconds)}."
        if self._memory_before is not None and memory_bytes() - self._memory_before > settings.MAX_DECODING_BYTES:
            return str(OverLimitError.of_memory(settings.MAX_DECODING_BYTES))
        if _free_bytes() < min(_LEAST_FREE_BYTES, self._free_before - 10**6):
            return DISK_IS_FULL
        return None


def is_from_a_full_disk(error: Exception) -> bool:
    """NumPy, FFmpeg and SQLite each say so in words of their own, so the disk itself is asked too."""
    says_so = getattr(error, "errno", None) == errno.ENOSPC or "No space left on device" in str(error)
    return says_so or _free_bytes() < 10**6


def _free_bytes() -> int:
    return shutil.disk_usage(settings.SCRATCH_DIR).free
