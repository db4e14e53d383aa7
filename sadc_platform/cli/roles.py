"""What the web server, a worker and the sweeper each do, once the supervisor has forked them."""

import gc
import importlib
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

from apps.jobs.models import Queue
from apps.jobs.spare_files import remove_spare_files
from sadc_platform.confinement import confine
from sadc_platform.connections import OUTAGE_ERRORS, share_between_threads, wait_for_database

WEB_THREADS = 48
STALLED_CLIENT_SECONDS = 60
SWEEP_EVERY_SECONDS = 2

logger = logging.getLogger(__name__)


def load_for(roles: Sequence[str]) -> None:
    """Import once what several workers would each import."""
    if set(roles) & set(Queue.values):
        for module in ("workers.runner", "celery.bin.celery", "celery.apps.worker", "celery.worker.consumer"):
            importlib.import_module(module)


def spare_the_garbage_collector() -> None:
    """What is loaded by now lives for ever, and a page with thousands of rows would set it off hundreds of times."""
    gc.freeze()
    gc.set_threshold(50_000)


def run_web(descriptor: int) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.urls import reverse
    from gunicorn.app.base import BaseApplication

    share_between_threads()
    confine(settings.MAX_DECODING_BYTES)
    # Static files are served from where they are installed, so there is no collected folder to find.
    warnings.filterwarnings("ignore", "No directory at")
    site = get_wsgi_application()
    # Loads every view before the fork, so that no visitor waits for it.
    reverse("home")
    spare_the_garbage_collector()

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Otherwise a phone that drops off the network holds its thread for ever.
        environ["gunicorn.socket"].settimeout(STALLED_CLIENT_SECONDS)
        return site(environ, start_response)

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in {
                "bind": f"fd://{descriptor}",
                "worker_class": "gthread",
                "workers": settings.WEB_PROCESSES,
                "threads": WEB_THREADS,
                "keepalive": 30,
                "graceful_timeout": 2,
                "loglevel": "warning",
                "control_socket_disable": True,
            }.items():
                self.cfg.set(name, value)

        def load(self) -> WSGIApplication:
            return application

    Server().run()


def run_worker(queue: str) -> None:
    # They would load every page and the API into a process that serves neither.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    from workers.tasks import app

    if queue != Queue.ANALYSIS:
        os.nice(10)
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    warnings.filterwarnings("ignore", r"\s*In Celery 5.1 we introduced")
    # Celery announces each stop on stdout. The log goes to stderr.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--queues", queue, "--hostname", f"{queue}@%h", "--concurrency", "1", *alone])


def run_sweeper() -> None:
    from apps.operations.housekeeping import sweep

    # Apart, so that a slow store does not delay the rescue of jobs.
    threading.Thread(target=_keep_sweeping, args=[remove_spare_files], daemon=True).start()
    _keep_sweeping(sweep)


def _keep_sweeping(sweep: Callable[[], None]) -> None:
    while True:
        try:
            sweep()
        except OUTAGE_ERRORS as error:
            logger.warning("The sweep will be tried again: %s", error)
            with suppress(*OUTAGE_ERRORS):
                wait_for_database()
            # Workers could send no heartbeat either, and are given the time to.
            time.sleep(SWEEP_EVERY_SECONDS)
        except Exception:
            logger.exception("The sweep failed and will be tried again.")
        time.sleep(SWEEP_EVERY_SECONDS)
