"""`sadc serve`, and its pieces for several machines: `sadc web`, `sadc worker` and `sadc sweeper`."""

import os
import sys
from collections.abc import Sequence

import click
from django.conf import settings

from sadc_platform.cli.addresses import describe_to_settings, listen
from sadc_platform.cli.database import open_database
from sadc_platform.engine.errors import BadInputError

# glibc would otherwise keep a freed upload buffer for each of the web server's many threads.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def serve_site(host: str, port: int, *, with_workers: bool) -> None:
    _start_again_with_environment()
    with listen(host, port) as listener:
        describe_to_settings(listener)
        open_database(may_upgrade=with_workers)
        from apps.jobs.models import Process, Queue
        from sadc_platform.cli.supervisor import keep_running

        others = [Process.SWEEPER, *Queue.values] if with_workers else []
        keep_running([Process.WEB, *others], listener=listener, announce=_announce_site)


def serve_queues(names: str, *, processes: int) -> None:
    _start_again_with_environment()
    open_database(may_upgrade=False)
    from apps.jobs.models import Queue

    queues = list(dict.fromkeys(names.lower().replace(",", " ").split())) or Queue.values
    if unknown := [queue for queue in queues if queue not in Queue.values]:
        raise BadInputError(f"There is no queue {unknown[0]!r}. The queues are {', '.join(Queue.values)}.")
    _serve_without_site(queues * processes, f"SADC is taking jobs from {', '.join(queues)}.")


def serve_sweeper() -> None:
    open_database(may_upgrade=False)
    from apps.jobs.models import Process

    _serve_without_site([Process.SWEEPER], "SADC is sweeping.")


def _serve_without_site(roles: Sequence[str], announcement: str) -> None:
    from sadc_platform.cli.supervisor import keep_running

    keep_running(roles, listener=None, announce=lambda: click.echo(f"{announcement} Ctrl-C stops it."))


def _start_again_with_environment() -> None:
    """These are read only when a program starts."""
    if _ENVIRONMENT.keys() - os.environ.keys():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], _ENVIRONMENT | dict(os.environ))


def _announce_site() -> None:
    from apps.accounts.services import needs_setup, setup_link

    lines = [f"SADC is at {settings.PUBLIC_URL}/ and its data folder is {settings.DATA_DIR}. Ctrl-C stops it."]
    if needs_setup():
        lines.append(f"\nOpen this link to create the site admin. It works once:\n\n    {setup_link()}\n")
    click.echo("\n".join(lines))
