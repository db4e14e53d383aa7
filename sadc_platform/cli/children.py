"""The processes that `sadc serve` starts: `web DESCRIPTOR` and `worker QUEUE`."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from sadc_platform.cli.database import load_django

WEB_THREADS = 48
STALLED_CLIENT_SECONDS = 60


def run_web(descriptor: str) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.urls import reverse
    from gunicorn.app.base import BaseApplication

    # Static files are served from where they are installed, so there is no collected folder to find.
    warnings.filterwarnings("ignore", "No directory at")
    site = get_wsgi_application()
    # Loads every view before the fork, so that no visitor waits for it.
    reverse("home")
    # What is loaded by now lives for ever, so the garbage collector need not go through it on every large request.
    gc.freeze()

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Otherwise a phone that drops off the network holds its thread for ever.
        environ["gunicorn.socket"].settimeout(STALLED_CLIENT_SECONDS)
        return site(environ, start_response)

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in {
                "bind": f"fd://{descriptor}",
                "worker_class": "gthread",
                "workers": min(max(os.cpu_count() or 1, 2), 4),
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
    from apps.jobs.models import Queue
    from workers.tasks import app

    if queue != Queue.ANALYSIS:
        os.nice(10)
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # Celery announces each stop on stdout. The log goes to stderr.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--queues", queue, "--hostname", f"{queue}@%h", "--concurrency", "1", *alone])


def _stop_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent was killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    load_django()
    role, argument = sys.argv[1:]
    {"web": run_web, "worker": run_worker}[role](argument)
