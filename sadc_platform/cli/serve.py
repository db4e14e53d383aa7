"""`sadc serve`: keep the web server and the workers running, and sweep."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import click
from django.conf import settings

from sadc_platform.cli.addresses import describe_to_settings, listen
from sadc_platform.cli.database import open_database

SWEEP_EVERY_SECONDS = 2
STOP_WITHIN_SECONDS = 10

logger = logging.getLogger(__name__)


class _Child:
    def __init__(self, *arguments: str, descriptors: Sequence[int] = ()) -> None:
        self._arguments, self._descriptors = arguments, descriptors
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        # A group of its own keeps Ctrl-C away from it, so that it is stopped once and in order.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "sadc_platform.cli.children", *self._arguments],
            stdin=subprocess.PIPE,
            pass_fds=self._descriptors,
            # glibc would otherwise keep a freed upload buffer for each of the web server's many threads.
            env={"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2", **os.environ},
            process_group=0,
        )

    def restart_if_dead(self) -> None:
        if (status := self._process.poll()) is not None:
            logger.warning("%s ended with status %s and is being restarted.", " ".join(self._arguments), status)
            self.finish(time.monotonic())
            self._process = self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def finish(self, deadline: float) -> None:
        with self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(deadline - time.monotonic())
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)


def serve_platform(host: str, port: int) -> None:
    with listen(host, port) as listener:
        describe_to_settings(listener)
        open_database()
        from apps.jobs.models import Queue
        from apps.jobs.sweeper import resend_all_queued
        from apps.operations.housekeeping import sweep

        # A shell that starts a command in the background tells it to ignore SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        children = []
        try:
            children.append(_Child("web", str(listener.fileno()), descriptors=[listener.fileno()]))
            children.extend(_Child("worker", queue) for queue in Queue.values)
            resend_all_queued()
            _announce()
            while True:
                time.sleep(SWEEP_EVERY_SECONDS)
                for child in children:
                    child.restart_if_dead()
                try:
                    sweep()
                except Exception:
                    logger.exception("The sweep failed and will be tried again.")
        except KeyboardInterrupt:
            click.echo("Stopping.", err=True)
        finally:
            _stop(children)


def _announce() -> None:
    from apps.accounts.services import needs_setup, setup_link

    click.echo(f"SADC is at {settings.PUBLIC_URL}/ and keeps its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if needs_setup():
        click.echo(f"\nOpen this link to create the site admin. It works once:\n\n    {setup_link()}\n")


def _stop(children: Sequence[_Child]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + STOP_WITHIN_SECONDS
    for child in children:
        child.finish(deadline)
