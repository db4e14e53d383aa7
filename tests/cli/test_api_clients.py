"""Real clients against the running server, with a token from the command."""

import http.server
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import requests
from standardwebhooks import Webhook
from tusclient.client import TusClient

from sadc_platform.engine.media.probe import probe
from tests.support.server import SADC, Server, wait_for

DOCS = (Path(__file__).parents[2] / "docs/api.md").read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("api"), SADC_WEBHOOK_NETWORKS="127.0.0.1")
    command = [*SADC, "token", "you@example.org", "--team", "first-team"]
    server.token = subprocess.run(
        command, env=server.environment, capture_output=True, text=True, check=True
    ).stdout.strip()
    server.api, server.headers = f"{server.url}/api/v1/", {"Authorization": f"Bearer {server.token}"}
    with server:
        yield server
    assert "Traceback" not in server.log


@pytest.mark.parametrize(("language", "interpreter"), [("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])])
def test_the_documented_examples_go_from_a_token_to_a_reel(server, match_video, tmp_path, language, interpreter):
    [example] = re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)
    (tmp_path / "match.mp4").symlink_to(match_video)
    environment = server.environment | {"SADC": server.url, "TOKEN": server.token}
    subprocess.run([*interpreter, example], cwd=tmp_path, env=environment, check=True, timeout=120)
    assert 30 < probe(tmp_path / "highlights.mp4").duration <= 60


def test_tuspy_resumes_after_the_server_was_restarted_and_a_webhook_tells_of_the_match(server, match_video):
    received = []

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    client, size = TusClient(f"{server.api}uploads/", headers=server.headers), match_video.stat().st_size
    first = client.uploader(str(match_video), chunk_size=size // 5, metadata={"filename": "Derby é.mp4"})
    first.upload(stop_at=2 * (size // 5))
    server.stop()
    server.start()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.handle_request, daemon=True).start()
        sent = {"url": f"http://127.0.0.1:{receiver.server_port}/", "events": ["match.analysed"]}
        webhook = requests.post(f"{server.api}webhooks/", json=sent, headers=server.headers).json()
        second = client.uploader(str(match_video), chunk_size=size // 5, url=first.url)
        assert second.offset == 2 * (size // 5)
        second.upload()
        message = Webhook(webhook["secret"]).verify(*wait_for(lambda: received)[0])
    requests.delete(f"{server.api}webhooks/{webhook['id']}/", headers=server.headers)

    match = requests.get(f"{server.api}matches/{message['data']['match']}/", headers=server.headers).json()
    assert (match["title"], match["id"]) == ("Derby é", requests.get(first.url, headers=server.headers).json()["match"])
    assert (
        requests.get(f"{server.api}parts/{match['parts'][0]['id']}/playback/", headers=server.headers).content
        == match_video.read_bytes()
    )


def test_the_command_makes_a_user_with_no_team_whose_lists_are_empty(server):
    result = subprocess.run([*SADC, "token", "New@Example.org"], env=server.environment, capture_output=True, text=True)
    reply = requests.get(f"{server.api}matches/", headers={"Authorization": f"Bearer {result.stdout.strip()}"})
    assert (reply.json(), "in no team yet" in result.stderr) == ({"next": None, "results": []}, True)
    refused = subprocess.run([*SADC, "token", "nobody"], env=server.environment, capture_output=True, text=True)
    assert (refused.returncode, refused.stderr) == (1, "Error: 'nobody' is not an email address.\n")
