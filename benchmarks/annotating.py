"""Fans, the vote and imports, through the real server on SQLite."""

import json
import os
import random
import re
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.measuring import print_table, warm
from tests.support.fans import f1_scores
from tests.support.server import TEAM, Server, wait_for

FANS, SECONDS = 50, 60
REPORT_EVERY_SECONDS = 12
VIDEO_BYTES_PER_SECOND = 2_630_000 / 8


@contextmanager
def open_match(path):
    """Yield a server, its admin, a match that is open to fans, and its invitation."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        admin = server.set_up()
        url = server.upload(admin, path)
        wait_for(lambda: "Key moments" in admin.get(url).text)
        page = admin.post(f"{url}fans/open/", {"viewers_wanted": 20, "days": 1}).text
        yield server, admin, url, re.search(r'http[^"]+/join/[^"]+', page)[0]
        assert "Traceback" not in server.log, server.log


class Fan:
    def __init__(self, server, link, name):
        self.server, self.session, self.random = server, server.new_session(), random.Random(name)
        self.session.get(link)
        self.read(self.post(link, data={"name": name}))

    def post(self, url, **body):
        reply = self.session.post(url, headers={"X-CSRFToken": self.session.cookies["sadc_csrf"]}, **body)
        reply.raise_for_status()
        return reply

    def read(self, page):
        self.page_url, self.video_url = page.url, self.server.url + re.search(r"/parts/[^/]+/playback", page.text)[0]
        self.data = json.loads(re.search(r'id="page-data"[^>]*>(.*?)</script>', page.text, re.S)[1])

    def mark(self, at, kind=None):
        kind = kind or self.random.choice(list(self.data["types"]))
        return {"id": str(uuid.uuid4()), "version": 1, "type": kind, "time": at, "start": at - 5, "end": at + 5}

    def save(self, **work):
        started = time.perf_counter()
        assert self.post(self.server.url + self.data["saveUrl"], json=work).json() == {"refused": {}}
        return time.perf_counter() - started

    def annotate(self, is_over, seconds_between_marks=2):
        """Mark at random times, far more often than anyone would, and report watching as the page does."""
        start, began, times = self.data["span"][0], time.monotonic(), []
        next_mark, next_report = (
            self.random.uniform(0, most) for most in (seconds_between_marks, REPORT_EVERY_SECONDS)
        )
        while not is_over():
            time.sleep(max(began + min(next_mark, next_report) - time.monotonic(), 0))
            watched = [[start, now := min(start + time.monotonic() - began, self.data["span"][1])]]
            if next_mark < next_report:
                times.append(self.save(marks=[self.mark(now)], watched=watched))
                next_mark = time.monotonic() - began + self.random.uniform(0, 2 * seconds_between_marks)
            else:
                self.save(watched=watched)
                next_report = time.monotonic() - began + REPORT_EVERY_SECONDS
        return times

    def stream(self, is_over):
        """Fetch the picture at twice its rate, as a fan who plays at 2x does, after a first 6 MB at once."""
        session, began, fetched = self.server.new_session(), time.monotonic(), 0
        session.cookies.update(self.session.cookies)
        first = int(self.data["span"][0] * VIDEO_BYTES_PER_SECOND * 0.9)
        while not is_over():
            if fetched < 6e6 + 2 * VIDEO_BYTES_PER_SECOND * (time.monotonic() - began):
                reply = session.get(self.video_url, headers={"Range": f"bytes={first + fetched}-"})
                assert reply.status_code == 206
                fetched += len(reply.content)
            else:
                time.sleep(0.2)
        return fetched


def milliseconds(times):
    return "{:.0f} / {:.0f} / {:.0f}".format(*1000 * np.percentile(times, [50, 95, 100]))


def timed(request):
    started = time.perf_counter()
    reply = request()
    reply.raise_for_status()
    return time.perf_counter() - started, reply


def fans():
    with open_match(inputs.full_match()) as (server, admin, url, link), ThreadPoolExecutor(2 * FANS) as pool:
        crowd = [Fan(server, link, f"Fan {number}") for number in range(FANS)]
        warm(next(server.data.glob("files/parts/*/original.mp4")))
        deadline = time.monotonic() + SECONDS

        def is_over():
            return time.monotonic() > deadline

        marking = [pool.submit(fan.annotate, is_over) for fan in crowd]
        streaming = [pool.submit(fan.stream, is_over) for fan in crowd]
        while not is_over():
            admin.get(f"{url}adjudicate/state").raise_for_status()
            time.sleep(3)
        times = [seconds for each in marking for seconds in each.result()]
        print_table(
            [f"{FANS} fans for {SECONDS} s", "Result"],
            ["Saving a mark: median / 95th percentile / worst (ms)", milliseconds(times)],
            ["Marks sent / stored", f"{len(times)} / {server.query('SELECT count(*) FROM annotations_mark')[0][0]}"],
            ["Picture streamed meanwhile (MB/s)", f"{sum(each.result() for each in streaming) / SECONDS / 1e6:.0f}"],
        )


def consensus():
    rows = []
    if samples := os.environ.get("SADC_SAMPLES"):
        rows.append(
            ["Simulated fans: F1 of the vote / of a majority", "{:.3f} / {:.3f}".format(*f1_scores(Path(samples)))]
        )
    with open_match(inputs.full_match()) as (server, admin, url, link):
        for number in range(FANS):
            fan = Fan(server, link, f"Fan {number}")
            start, end = fan.data["span"]
            marks = [fan.mark(fan.random.uniform(start, end)) for _ in range(200)]
            fan.save(marks=marks, watched=[[start, end]])
        times = []
        for _ in range(5):
            # With no events stored, each vote also has to write all of them.
            server.query("DELETE FROM annotations_event")
            server.query("UPDATE annotations_labelling SET revision = revision + 1, agreed_at = '2100-01-01'")
            times.append(timed(lambda: admin.get(f"{url}labels/"))[0])
        [(events,)] = server.query("SELECT count(*) FROM annotations_event")
        rows.append(
            [
                f"A page that first turns 10,000 random marks into {events:,} events (s)",
                f"{statistics.median(times):.2f}",
            ]
        )
        page = statistics.median(timed(lambda: admin.get(f"{url}adjudicate/"))[0] for _ in range(3))
        rows.append(["The adjudication page with all of them (s)", f"{page:.2f}"])
    print_table(["The vote", "Result"], *rows)


def imports():
    with open_match(inputs.derived("10-minutes.mp4", "-t 600", "-c copy")) as (server, admin, _, link):
        with tempfile.TemporaryDirectory() as folder:
            lines = ["Event name,Start time (sec.),End time (sec.),File name"]
            for number in range(10):
                (path := Path(folder, f"match-{number}.mp4")).symlink_to(inputs.FOLDER / "10-minutes.mp4")
                server.upload(admin, path)
                lines += [f"Type {row % 20},{row // 20},{row // 20 + 3},{path.name}" for row in range(10_000)]
        wait_for(lambda: not server.query("SELECT id FROM jobs_job WHERE status != 'done'"))
        files = {"file": ("labels.csv", "\n".join(lines))}
        started, reply = time.perf_counter(), admin.post(f"{server.url}/teams/{TEAM}/labels/import/", files=files)
        wait_for(lambda: "Which match" in admin.get(reply.url).text)
        preview = time.perf_counter() - started
        fan, saves, started = Fan(server, link, "Fan"), [], time.perf_counter()
        admin.post(reply.url, {"confirm": ""})
        while not server.query("SELECT id FROM annotations_labelimport WHERE is_applied"):
            saves.append(fan.save(marks=[fan.mark(fan.data["span"][0] + 9)]))
            time.sleep(0.2)
        print_table(
            ["100,000 rows into 10 matches", "Result"],
            ["Upload to preview (s)", f"{preview:.1f}"],
            ["Confirmation to imported (s)", f"{time.perf_counter() - started:.1f}"],
            ["A fan saving marks meanwhile: median / 95th percentile / worst (ms)", milliseconds(saves)],
        )
