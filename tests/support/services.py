"""Real PostgreSQL, Redis and S3 servers on loopback, each in a folder of its own.

`python -m tests.support.services COMMAND...` runs a command with all three up and named in `SADC_TEST_SERVICES`.
"""

import hashlib
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import boto3
import psycopg
import redis
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.waiting import free_port, wait_for

BUCKET = "sadc"
_REDIS_DATABASES = 2000


def find_program(name):
    """Debian keeps the servers off a user's path."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda folder: float(folder.parent.name))
    places = [Path(__file__).parents[2] / ".tools/bin", os.environ["PATH"], "/usr/sbin", *reversed(versions)]
    if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
        return found
    raise SystemExit(f"{name} is not installed. `.ci/install` installs it.")


class Service:
    """Can be stopped and started again on the same port and data."""

    stop_signal = signal.SIGTERM
    user = None

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        folder.mkdir()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command())), stdout=log, stderr=log, user=self.user, cwd=self.folder, process_group=0
            )
        wait_for(self._is_up)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError, psycopg.OperationalError, redis.RedisError):
            return self.answers()

    def stop(self, stop_signal=None):
        self.process.send_signal(stop_signal or self.stop_signal)
        self.process.wait(60)


class PostgreSQL(Service):
    stop_signal = signal.SIGINT
    # It refuses to run as root.
    user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None

    def __init__(self, folder, *, is_durable):
        super().__init__(folder)
        self.url, self.is_durable = f"postgres://sadc@127.0.0.1:{self.port}", is_durable
        if self.user:
            os.chown(folder, self.user, -1)
        options = ["--username=sadc", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(
            [find_program("initdb"), *options, "data"], cwd=folder, user=self.user, check=True, capture_output=True
        )

    def command(self):
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", "", "-N", 200, *([] if self.is_durable else ["-F"])]
        return [find_program("postgres"), "-D", "data", *options]

    def answers(self):
        psycopg.connect(f"{self.url}/postgres").close()
        return True


class Redis(Service):
    def command(self):
        options = ["--bind", "127.0.0.1", "--port", self.port, "--save", "", "--databases", _REDIS_DATABASES]
        return [find_program("redis-server"), *options]

    def answers(self):
        return redis.Redis("127.0.0.1", self.port, retry=None).ping()


class SeaweedFS(Service):
    stop_signal = signal.SIGKILL

    def __init__(self, folder):
        super().__init__(folder)
        self.url, self.key, self.secret = f"http://127.0.0.1:{self.port}", "tests", secrets.token_hex(16)
        keys = [{"accessKey": self.key, "secretKey": self.secret}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        others = [
            "s3.port.grpc",
            *(f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")),
        ]
        self._ports = {"s3.port": self.port} | {name: free_port() for name in others}

    def command(self):
        options = ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=keys.json"]
        options += ["-master.telemetry=false", "-s3.port.iceberg=0", "-volume.max=30", "-volume.minFreeSpace=200MiB"]
        return [find_program("weed"), "server", *options, *(f"-{name}={port}" for name, port in self._ports.items())]

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        client = boto3.client(
            "s3", endpoint_url=self.url, aws_access_key_id=self.key, aws_secret_access_key=self.secret
        )
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=BUCKET)
            return client.put_object(Bucket=BUCKET, Key="ready", Body=b"x" * 5000)


@dataclass(frozen=True)
class Addresses:
    postgresql: str
    redis_port: int
    s3: str
    s3_key: str
    s3_secret: str

    def environment_for(self, installation):
        """Return the settings for a database, a queue and a bucket folder that no other installation has."""
        name = f"sadc_{hashlib.sha256(str(installation).encode()).hexdigest()[:16]}"
        with (
            psycopg.connect(f"{self.postgresql}/postgres", autocommit=True) as server,
            suppress(psycopg.errors.DuplicateDatabase),
        ):
            server.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        with redis.Redis("127.0.0.1", self.redis_port) as register:
            register.hsetnx("numbers", name, register.incr("last-number"))
            number = int(register.hget("numbers", name))
        return {
            "DATABASE_URL": f"{self.postgresql}/{name}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/{number}",
            "SADC_S3_URL": f"s3://{BUCKET}/{name}",
            "AWS_ENDPOINT_URL": self.s3,
            "AWS_ACCESS_KEY_ID": self.s3_key,
            "AWS_SECRET_ACCESS_KEY": self.s3_secret,
            "AWS_DEFAULT_REGION": "us-east-1",
        }


@dataclass(frozen=True)
class Services:
    postgresql: PostgreSQL
    redis: Redis
    s3: SeaweedFS

    @property
    def addresses(self):
        return Addresses(self.postgresql.url, self.redis.port, self.s3.url, self.s3.key, self.s3.secret)


@contextmanager
def running_services(*, is_durable=True):
    with tempfile.TemporaryDirectory(prefix="sadc-services-") as name, ExitStack() as stack:
        (folder := Path(name)).chmod(0o711)
        each = (
            PostgreSQL(folder / "postgresql", is_durable=is_durable),
            Redis(folder / "redis"),
            SeaweedFS(folder / "s3"),
        )
        yield Services(*map(stack.enter_context, each))


def services_under_test():
    """None, unless the tests were started with `--on-services`."""
    named = os.environ.get("SADC_TEST_SERVICES")
    return Addresses(**json.loads(named)) if named else None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_services(is_durable=False) as services:
        named = {"SADC_TEST_SERVICES": json.dumps(asdict(services.addresses))}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | named))
