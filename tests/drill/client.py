"""An API client that tries again as the docs say to, and remembers what the server has accepted."""

import hashlib
import time
import uuid
from collections import Counter
from urllib.parse import urlsplit

import requests

from tests.support.server import tus_metadata

GIVE_UP_AFTER_SECONDS = 240
CHUNK_BYTES = 700_000
_TUS = {"Tus-Resumable": "1.0.0"}


class Client:
    def __init__(self, site, token):
        self.site, self.token = site, token
        self.uploads, self.marks, self.setbacks = {}, {}, Counter()

    def call(self, method, path, *, headers=(), allow=(), **options):
        deadline = time.monotonic() + GIVE_UP_AFTER_SECONDS
        url = self.site.url + (path if path.startswith("/") else f"/api/v1/{path}")
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        while True:
            try:
                with self.site.new_session() as session:
                    reply = session.request(method, url, headers=headers, timeout=90, **options)
                if reply.ok or reply.status_code in allow:
                    return reply
                assert reply.status_code in (502, 503, 507), f"{method} {path}: {reply.status_code} {reply.text}"
                self.setbacks[reply.status_code] += 1
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.setbacks["no answer"] += 1
            assert time.monotonic() < deadline, f"{method} {path} never got through"
            time.sleep(0.3)

    def post(self, path, **body):
        return self.call("POST", path, json=body).json()

    def upload(self, path):
        content, name = path.read_bytes(), f"{uuid.uuid4().hex[:8]}-{path.name}"
        about = {"Upload-Length": str(len(content)), "Upload-Metadata": tus_metadata(filename=name, fingerprint=name)}
        url, offset = urlsplit(self.call("POST", "uploads/", headers=_TUS | about).headers["Location"]).path, 0
        while True:
            place = {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
            piece = content[offset : offset + CHUNK_BYTES]
            reply = self.call("PATCH", url, headers=_TUS | place, data=piece, allow=[409])
            if reply.status_code == 409:
                reply = self.call("HEAD", url, headers=_TUS)
            assert int(reply.headers["Upload-Offset"]) >= offset, "bytes that were acknowledged have been lost"
            offset = int(reply.headers["Upload-Offset"])
            if match := reply.headers.get("SADC-Match"):
                self.uploads[match_id := match.split("/")[-2]] = path, name, hashlib.sha256(content).hexdigest()
                return match_id

    def mark(self, match_id, at):
        mark = {"id": str(uuid.uuid4()), "type": "Corner", "time": at}
        self.post("marks/", match=match_id, marks=[mark])
        self.marks[mark["id"]] = at

    def finish(self, job):
        """Wait for a job to end. If a full disk stopped it, retry it, as its error says to."""
        while not job["finished_at"]:
            job = self.call("GET", f"jobs/{job['id']}/?wait=30").json()
        if job["status"] == "done":
            return
        assert "disk is full" in job["error"] or "This happened 3 times" in job["error"], job
        self.setbacks[f"job failed: {job['error'].partition('.')[0]}"] += 1
        time.sleep(5)
        self.finish(self.post(f"jobs/{job['id']}/retry/"))
