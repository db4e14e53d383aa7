"""A real `sadc serve`, for tests and benchmarks."""

import base64
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import requests

EMAIL, PASSWORD, TEAM = "admin@example.org", "correct horse battery", "first-team"
SADC = [sys.executable, "-m", "sadc_platform"]


def wait_for(condition, seconds=90):
    """Return the condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def clean_environment(data_folder, **extra):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SADC_", "DJANGO_"))}
    return inherited | {"SADC_DATA_DIR": str(data_folder)} | extra


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Server:
    def __init__(self, folder, host="127.0.0.1", **environment):
        self.host = host
        self.data, self.log_path = folder / "data", folder / "server.log"
        self.environment = clean_environment(self.data, **environment)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log_path.open("a") as log:
            command = [*SADC, "serve", "--host", self.host, "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        wait_for(self._is_healthy)

    def _is_healthy(self):
        assert self.process.poll() is None, self.log
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=60).ok and "SADC is at" in self.log

    def stop(self, stop_signal=signal.SIGINT):
        self.process.send_signal(stop_signal)
        return self.process.wait(60)

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def setup_link(self):
        return re.findall(r"http\S+/setup/\S+", self.log)[-1]

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def worker(self, queue):
        """Return the worker for a queue, followed by everything that it has started."""
        [worker] = [child for child in psutil.Process(self.process.pid).children() if child.cmdline()[-1:] == [queue]]
        return [worker, *worker.children(recursive=True)]

    @contextmanager
    def held(self, queue):
        """Keep a queue's jobs waiting."""
        worker = self.worker(queue)[0]
        worker.suspend()
        try:
            yield
        finally:
            worker.resume()

    def query(self, sql):
        with closing(sqlite3.connect(self.data / "sadc.sqlite3", timeout=30)) as database, database:
            return database.execute(sql).fetchall()

    def set_up(self):
        """Create the site admin, and return their signed-in session."""
        session = requests.Session()
        session.get(self.setup_link)
        form = {"email": EMAIL, "password": PASSWORD, "team_name": "First team"}
        session.post(self.setup_link, form, headers={"X-CSRFToken": session.cookies["sadc_csrf"]}).raise_for_status()
        session.headers["X-CSRFToken"] = session.cookies["sadc_csrf"]
        return session

    def upload(self, session, path, chunk_bytes=32 * 2**20):
        """Send a file over tus, and return its match's address."""
        tus = {"Tus-Resumable": "1.0.0"}
        about = {"Upload-Length": str(path.stat().st_size), "Upload-Metadata": tus_metadata(filename=path.name)}
        url = self.url + session.post(f"{self.url}/teams/{TEAM}/uploads/", headers=tus | about).headers["Location"]
        with path.open("rb") as file:
            while file.peek(1):
                place = {"Upload-Offset": str(file.tell()), "Content-Type": "application/offset+octet-stream"}
                reply = session.patch(url, file.read(chunk_bytes), headers=tus | place)
                assert reply.ok, reply.text
        return self.url + reply.headers["SADC-Match"]


def tus_metadata(**values):
    return ",".join(f"{name} {base64.b64encode(value.encode()).decode()}" for name, value in values.items())
