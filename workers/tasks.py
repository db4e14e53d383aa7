"""The Celery task, and how a worker shuts down."""

import mmap
from typing import Any

from celery.signals import worker_shutting_down
from django.db import close_old_connections

from apps.jobs.attempts import attempt_job
from sadc_platform.celery import RUN_JOB_TASK, app
from workers.runner import do_step

__all__ = ["app"]

# One byte that the worker shares with its pool. Celery would wait for a running job; this lets it be handed back.
_stopping = mmap.mmap(-1, 1)


@worker_shutting_down.connect
def _stop_running_job(**_: Any) -> None:
    _stopping[0] = 1


@app.task(name=RUN_JOB_TASK)
def run_job(job_id: str) -> None:
    close_old_connections()
    attempt_job(job_id, do_step, is_stopping=lambda: bool(_stopping[0]))
