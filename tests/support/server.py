"""A real `sadc serve`, for tests and benchmarks."""

import base64
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import boto3
import psutil
import psycopg
import requests

from tests.support.services import services_under_test
from tests.support.waiting import free_port, wait_for

EMAIL, PASSWORD, TEAM = "admin@example.org", "correct horse battery", "first-team"
SADC = [sys.executable, "-m", "sadc_platform"]
SERVICES = services_under_test()


def clean_environment(data_folder, *, services=SERVICES, **extra):
    """Each data folder is an installation of its own, on the services if the tests are being run on them."""
    ours = ("SADC_", "DJANGO_", "AWS_", "DATABASE_URL", "REDIS_URL")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    named = services.environment_for(data_folder) if services else {}
    return inherited | named | {"SADC_DATA_DIR": str(data_folder)} | extra


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Command:
    """A command that keeps running, and can be stopped and started again."""

    def __init__(self, arguments, environment, log_path, *, announcement):
        self.arguments, self.environment, self.log_path = arguments, environment, log_path
        self.process, self._announcement = None, announcement

    def launch(self):
        with self.log_path.open("a") as log:
            self._announced_before = self.log.count(self._announcement)
            self.process = subprocess.Popen(self.arguments, env=self.environment, stdout=log, stderr=log)

    def wait_until_up(self):
        wait_for(self._is_up)

    def _is_up(self):
        assert self.process.poll() is None, self.log
        return self.log.count(self._announcement) > self._announced_before

    def start(self):
        self.launch()
        self.wait_until_up()

    def stop(self, stop_signal=signal.SIGINT):
        self.process.send_signal(stop_signal)
        return self.process.wait(60)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def log(self):
        return self.log_path.read_text()


class Site:
    """An installation, as its users and its operator reach it. It has a `url`, an `environment` and a `log`."""

    def new_session(self):
        return requests.Session()

    @property
    def setup_link(self):
        return re.findall(r"http\S+/setup/\S+", self.log)[-1]

    def worker(self, queue):
        """Return the worker for a queue, followed by everything that it has started."""
        [(pid,)] = self.query(f"SELECT pid FROM jobs_process WHERE role = '{queue}' ORDER BY seen_at DESC LIMIT 1")
        worker = psutil.Process(pid)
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
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                return rows.fetchall() if (rows := database.execute(sql)).description else []
        with closing(sqlite3.connect(self.data / "sadc.sqlite3", timeout=30)) as database, database:
            return database.execute(sql).fetchall()

    def files(self):
        """Return each stored file's content by its name."""
        if not (url := self.environment.get("SADC_S3_URL")):
            paths = filter(Path.is_file, (self.data / "files").rglob("*"))
            return {path.relative_to(self.data / "files").as_posix(): path.read_bytes() for path in paths}
        address, key, secret = (
            self.environment[f"AWS_{name}"] for name in ("ENDPOINT_URL", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
        )
        bucket, _, folder = url.removeprefix("s3://").partition("/")
        objects = (
            boto3.resource("s3", endpoint_url=address, aws_access_key_id=key, aws_secret_access_key=secret)
            .Bucket(bucket)
            .objects
        )
        return {
            each.key.removeprefix(f"{folder}/"): each.get()["Body"].read()
            for each in objects.filter(Prefix=f"{folder}/")
            if not each.key.endswith("/")
        }

    def set_up(self):
        """Create the site admin, and return their signed-in session."""
        session = self.new_session()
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


class Server(Command, Site):
    def __init__(self, folder, host="127.0.0.1", **environment):
        self.data, self.port = folder / "data", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [*SADC, "serve", "--host", host, "--port", str(self.port)]
        super().__init__(
            command, clean_environment(self.data, **environment), folder / "server.log", announcement="SADC is at"
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def _is_up(self):
        with suppress(requests.ConnectionError):
            return super()._is_up() and requests.get(f"{self.url}/healthz", timeout=60).ok


def tus_metadata(**values):
    return ",".join(f"{name} {base64.b64encode(value.encode()).decode()}" for name, value in values.items())
