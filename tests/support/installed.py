"""`python -m tests.support.installed SADC FOLDER` uses an installed `sadc` command, outside the checkout."""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

from sadc_platform.engine.generated.match import write_match
from sadc_platform.engine.generated.script import write_script
from tests.support import server as servers
from tests.support.labelled import write_script_labels
from tests.support.waiting import wait_for

_STATIC_FILE = re.compile(r'(?:src|href)="(/static/[^"]+)"')


def check_page(session, url):
    reply = session.get(url)
    assert reply.ok, f"{url} answers {reply.status_code}"
    addresses = _STATIC_FILE.findall(reply.text)
    assert addresses, f"{url} has no static files"
    for address in addresses:
        assert session.get(urljoin(url, html.unescape(address))).ok, f"{address} is not served"


def check_upload(server, session, recording):
    match = server.upload(session, recording)
    over = "SELECT status, error FROM jobs_job JOIN matches_match ON job_id = jobs_job.id WHERE finished_at IS NOT NULL"
    [(status, error)] = wait_for(lambda: server.query(over), seconds=300)
    assert status == "done", error
    check_page(session, match)


def sadc(server, *arguments):
    result = subprocess.run([*servers.SADC, *arguments], env=server.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def check_installation(folder):
    scripts = {f"round-{number}.m4a": write_script(10 + number, 130) for number in range(3)}
    for name, script in scripts.items():
        write_match(script, folder / name, size=None, sample_rate=16_000)
    write_script_labels(folder / "labels.csv", scripts)
    first, *others = scripts

    with servers.Server(folder) as server:
        session = server.set_up()
        for path in ("/", "/api/v1/docs/"):
            check_page(session, server.url + path)
        check_upload(server, session, folder / first)
    sadc(server, "add", "--team", servers.TEAM, *others, "labels.csv")
    report = sadc(server, "train", "--team", servers.TEAM, "--window", "10", "--epochs", "1", "--format", "json")
    assert json.loads(report)


if __name__ == "__main__":
    servers.SADC[:] = [sys.argv[1]]
    os.chdir(sys.argv[2])
    os.environ.pop("PYTHONPATH", None)
    check_installation(Path.cwd())
    print("The installed SADC serves, analyses and trains.")
