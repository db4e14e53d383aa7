"""Keep a process running for each role. They are forks of this one, so they start at once and share what it loaded."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

import click
from django.conf import settings
from django.db import DatabaseError, connections
from django.utils import timezone

from apps.jobs import machine
from apps.jobs.models import Process
from sadc_platform.cli import roles

LOOK_EVERY_SECONDS = 1
REPORT_EVERY_SECONDS = 10
STOP_WITHIN_SECONDS = 10

logger = logging.getLogger(__name__)


class _Child:
    def __init__(self, role: str, listener: socket.socket | None) -> None:
        self.id, self.role, self._listener = uuid.uuid4(), role, listener
        self._start()

    def _start(self) -> None:
        connections.close_all()
        self._process = multiprocessing.get_context("fork").Process(target=self._run, args=[os.getpid()])
        self._process.start()
        self.pid, self.started_at = self._process.pid or 0, timezone.now()

    def _run(self, parent: int) -> None:
        # A group of its own keeps Ctrl-C away from it, so that it is stopped once and in order.
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=_stop_with, args=[parent], daemon=True).start()
        if self._listener and self.role == Process.WEB:
            return roles.run_web(self._listener.detach())
        if self._listener:
            self._listener.close()
        return roles.run_sweeper() if self.role == Process.SWEEPER else roles.run_worker(self.role)

    def restart_if_dead(self) -> bool:
        if (status := self._process.exitcode) is not None:
            logger.warning("The %s process ended with status %s and is being restarted.", self.role, status)
            self.finish(time.monotonic())
            self._start()
        return status is not None

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def finish(self, deadline: float) -> None:
        while self._process.is_alive() and time.monotonic() < deadline:
            time.sleep(0.02)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        self._process.join()
        self._process.close()


def _stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_WITHIN_SECONDS)
    os.killpg(0, signal.SIGKILL)


def keep_running(wanted: Sequence[str], *, listener: socket.socket | None, announce: Callable[[], None]) -> None:
    roles.load_for(wanted)
    # What is loaded by now lives for ever. The garbage collector would copy it into each child by going through it.
    gc.freeze()
    # A shell that starts a command in the background tells it to ignore SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    children: list[_Child] = []
    try:
        children.extend(_Child(role, listener) for role in wanted)
        reported_at = _look_after_machine(children)
        announce()
        while True:
            time.sleep(LOOK_EVERY_SECONDS)
            restarted = [child for child in children if child.restart_if_dead()]
            if restarted or time.monotonic() > reported_at + REPORT_EVERY_SECONDS:
                reported_at = _look_after_machine(children)
    except KeyboardInterrupt:
        click.echo("Stopping.", err=True)
    finally:
        _stop(children)


def _look_after_machine(children: Sequence[_Child]) -> float:
    try:
        machine.tidy_machine()
        machine.report(children)
        # A container's health check looks at this file's age.
        (settings.DATA_DIR / "alive").touch()
    except (DatabaseError, OSError) as error:
        logger.warning("This machine could not report in: %s", error)
    connections.close_all()
    return time.monotonic()


def _stop(children: Sequence[_Child]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + STOP_WITHIN_SECONDS
    for child in children:
        child.finish(deadline)
    with suppress(DatabaseError, OSError):
        machine.tidy_machine()
        machine.report_stopped(children)
