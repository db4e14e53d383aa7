"""Log lines, each with the job that its process is working on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sadc_platform.connections import OUTAGE_ERRORS
from sadc_platform.stores.base import StoreError

# Not for one thread alone: a process has one job at a time, and libraries log from threads of their own.
_jobs: list[str] = []


@contextmanager
def working_on(job_id: object, attempt: int) -> Iterator[None]:
    _jobs.append(label := f" job={job_id} attempt={attempt}")
    try:
        yield
    finally:
        _jobs.remove(label)


class JobFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s%(job)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.job = "".join(_jobs[-1:])
        return super().format(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        """During an outage every request fails alike, and where it was in the code says nothing."""
        return repr(ei[1]) if isinstance(ei[1], (*OUTAGE_ERRORS, StoreError)) else super().formatException(ei)
