"""Every list of the API through the real server, for a team with 1,000 matches and 1,000,000 marks."""

import subprocess
import tempfile
from pathlib import Path

import requests

from benchmarks import inputs
from benchmarks.annotating import milliseconds, timed
from benchmarks.measuring import IN_DJANGO, print_table
from tests.support.server import SADC, TEAM, Server, wait_for

REQUESTS = 40


def _client(server, email, role):
    command = [*SADC, "token", email, "--team", TEAM, "--role", role]
    session = requests.Session()
    token = subprocess.check_output(command, env=server.environment, text=True).strip()
    session.headers["Authorization"] = f"Bearer {token}"
    return session


def _page_after_page(session, first):
    times, url = [], first
    session.get(first)
    for _ in range(REQUESTS):
        seconds, reply = timed(lambda url=url: session.get(url))
        times.append(seconds)
        url = reply.json()["next"] or first
    return times


def measure(server):
    root = f"{server.url}/api/v1/"
    admin, fan = _client(server, "coach@example.org", "admin"), _client(server, "fan-0@example.org", "fan")
    paths = admin.get(f"{root}schema/").json()["paths"]
    lists = [
        path.removeprefix("/api/v1/")
        for path, methods in paths.items()
        if "{" not in path and any(each["name"] == "cursor" for each in methods.get("get", {}).get("parameters", []))
    ]
    mark = admin.get(f"{root}marks/?ordering=-time").json()["results"][0]
    lists += [
        *(f"matches/?{query}" for query in (f"team={TEAM}", "search=round 9", "ordering=title", "season=3")),
        *(f"marks/?{name}={mark[name]}" for name in ("match", "type", "user")),
        *(f"marks/?{query}" for query in (f"team={TEAM}", "source=import", "ordering=-time", "limit=500")),
        *(f"events/?{name}={mark[name]}" for name in ("match", "type")),
        *(f"events/?{query}" for query in (f"team={TEAM}", "season=3", "player=nobody", "is_disputed=true")),
        *(f"jobs/?{query}" for query in (f"team={TEAM}", "status=failed")),
    ]
    asked = [(admin, path, "") for path in lists] + [(fan, path, ", as a fan") for path in ("marks/", "matches/")]
    print_table(
        ["List", "Median / 95th percentile / worst (ms)"],
        *([f"{path[:24]}{who}", milliseconds(_page_after_page(session, root + path))] for session, path, who in asked),
    )


def api():
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        server.upload(server.set_up(), inputs.derived("10-minutes.mp4", "-t 600", "-c copy"))
        wait_for(lambda: not server.query("SELECT id FROM jobs_job WHERE status != 'done'"))
        server.stop()
        subprocess.run([*IN_DJANGO, "benchmarks.crowded_team"], env=server.environment, check=True)
        server.start()
        measure(server)
