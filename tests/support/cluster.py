"""What docker-compose.yml describes, run without Docker: its commands and its nginx file, each with its own folder."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from tests.support.server import SADC, Command, Site, clean_environment
from tests.support.services import find_program
from tests.support.waiting import free_port, wait_for

ROOT = Path(__file__).parents[2]

_NGINX = """
daemon off; pid nginx.pid; error_log stderr; {user}
events {{}}
http {{ {temporary} include site.conf; }}
"""


def compose_config(**environment):
    command = [find_program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


class Nginx(Command):
    def __init__(self, folder, settings):
        folder.mkdir()
        template = (ROOT / "deploy/nginx.conf.template").read_text()
        # As the nginx image does it, with envsubst.
        (folder / "site.conf").write_text(re.sub(r"\$\{(\w+)\}", lambda name: settings[name[1]], template))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(_NGINX.format(user="user root;" * (os.geteuid() == 0), temporary=temporary))
        command = [find_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        super().__init__(command, {}, folder / "log", announcement="")


class Cluster(Site):
    """Two web servers, two workers, a trainer and a sweeper, which share only the services."""

    def __init__(self, folder, services, *, data_folders=(), **extra):
        self.folder, self.port, self.plain_port = folder, free_port(), free_port()
        self.url, self.certificate = f"https://127.0.0.1:{self.port}", str(folder / "fullchain.pem")
        given = {"SADC_PUBLIC_URL": self.url, "POSTGRES_PASSWORD": "unused", "TLS_FOLDER": str(folder)}
        self.compose = json.loads(compose_config(**given).stdout)["services"]
        shared = clean_environment(folder, services=services)
        self.environment = self.compose["web"]["environment"] | shared | extra
        self._data_folders = dict(data_folders)
        self.webs = [self._command("web", number, "SADC is at") for number in (1, 2)]
        self.workers = [self._command("worker", number, "taking jobs") for number in (1, 2)]
        self.trainer, self.sweeper = self._command("trainer", 1, "taking jobs"), self._command("sweeper", 1, "sweeping")
        native = {
            "HTTP_LISTEN": f"127.0.0.1:{self.plain_port}",
            "HTTPS_LISTEN": f"127.0.0.1:{self.port}",
            "TLS_FOLDER": str(folder),
            "WEB_SERVERS": "".join(
                self.compose["nginx"]["environment"]["WEB_SERVERS"].replace("web:8000", f"127.0.0.1:{web.port}")
                for web in self.webs
            ),
        }
        self.nginx = Nginx(folder / "nginx", self.compose["nginx"]["environment"] | native)
        self.commands = [*self.webs, *self.workers, self.trainer, self.sweeper]

    def _command(self, service, number, announcement):
        name, port = f"{service}-{number}", free_port()
        data = self._data_folders.get(name, self.folder / name)

        def natively(words):
            changes = {"0.0.0.0": "127.0.0.1", "8000": str(port), "/data": str(data)}
            return [re.sub("|".join(changes), lambda found: changes[found[0]], word) for word in words]

        _, *arguments = natively(self.compose[service]["command"])
        environment = self.environment | {"SADC_DATA_DIR": str(data)}
        command = Command([*SADC, *arguments], environment, self.folder / f"{name}.log", announcement=announcement)
        kind, *check = natively(self.compose[service]["healthcheck"].get("test", ["NONE"]))
        command.health_check = ["sh", "-c", *check] if kind == "CMD-SHELL" else [sys.executable, *check[1:]]
        command.port, command.data = port, data
        return command

    def __enter__(self):
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=tests -addext subjectAltName=IP:127.0.0.1 -days 2"
        files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
        subprocess.run(
            [shutil.which("openssl"), *request.split(), *files], cwd=self.folder, check=True, capture_output=True
        )
        migrate = self._command("migrate", 1, "up to date")
        subprocess.run(migrate.arguments, env=migrate.environment, check=True, capture_output=True)
        try:
            for command in (*self.commands, self.nginx):
                command.launch()
            for command in self.commands:
                command.wait_until_up()
            wait_for(self.is_healthy)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        running = [command for command in (*self.commands, self.nginx) if command.process]
        for command in running:
            command.process.send_signal(signal.SIGTERM)
        for command in running:
            command.process.wait(60)

    def is_healthy(self):
        with suppress(requests.ConnectionError):
            return self.new_session().get(f"{self.url}/healthz", timeout=60).ok

    def new_session(self):
        session = requests.Session()
        # Over TLS, Django asks where a form came from, as a browser would tell it.
        session.headers["Origin"], session.verify, session.trust_env = self.url, self.certificate, False
        return session

    @property
    def log(self):
        return "".join(command.log for command in self.commands)
