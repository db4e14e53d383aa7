"""The Celery task, and how a worker shuts down."""

import mmap
import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any

import psutil
from celery.signals import worker_process_init, worker_process_shutdown, worker_shutting_down

from apps.jobs.attempts import attempt_job
from sadc_platform.celery import RUN_JOB_TASK, app
from sadc_platform.connections import wait_for_database
from workers.runner import do_step

__all__ = ["app"]

# Flags that the worker shares with its one pool process.
_flags = mmap.mmap(-1, 3)
_STOPPING, _BUSY, _HAS_POOL_PROCESS = range(3)


@app.task(name=RUN_JOB_TASK)
def run_job(job_id: str) -> None:
    _flags[_BUSY] = True
    try:
        wait_for_database()
        attempt_job(job_id, do_step, is_stopping=lambda: bool(_flags[_STOPPING]), abort=_abort)
    finally:
        _flags[_BUSY] = False


def _abort() -> None:
    """End this pool process and all that it has started. Celery replaces it."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    _flags[_BUSY] = _flags[_HAS_POOL_PROCESS] = False
    os._exit(1)


@worker_process_init.connect
def _start_afresh_after_a_kill(**_: Any) -> None:
    """A pool process that is killed while idle keeps the pool's lock, for which its successor would wait for ever."""
    if _flags[_HAS_POOL_PROCESS]:
        _flags[_STOPPING], _flags[_BUSY] = True, False
        # The supervisor starts the whole worker again.
        os.kill(os.getppid(), signal.SIGKILL)
    _flags[_HAS_POOL_PROCESS] = True


@worker_process_shutdown.connect
def _note_clean_exit(**_: Any) -> None:
    _flags[_HAS_POOL_PROCESS] = False


@worker_shutting_down.connect
def _hand_back_and_leave(**_: Any) -> None:
    """Celery would let the job run to its end, then spend five seconds on messages that the sweeper resends anyway."""

    def leave_when_idle() -> None:
        while _flags[_BUSY]:
            time.sleep(0.05)
        os._exit(0)

    _flags[_STOPPING] = True
    threading.Thread(target=leave_when_idle, daemon=True).start()
