"""200 fans, 20 video streams and a training run at once, on each set-up."""

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import inputs
from benchmarks.annotating import Fan, milliseconds
from benchmarks.measuring import print_table
from tests.support.cluster import Cluster
from tests.support.server import EMAIL, SADC, TEAM, Server, wait_for
from tests.support.services import running_services

FANS, STREAMS, SECONDS = 200, 20, 60


@contextmanager
def installation(*, on_services):
    """Yield a site with its admin signed in, for pages and the API alike."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if on_services:
            services = stack.enter_context(running_services())
            site = stack.enter_context(Cluster(Path(folder), services.addresses))
            site.services, site.command_environment = services, site.trainer.environment
        else:
            site = stack.enter_context(Server(Path(folder), services=None))
            site.command_environment = site.environment
        site.admin = site.set_up()
        site.admin.headers["Authorization"] = f"Bearer {run_sadc(site, 'token', EMAIL).strip()}"
        yield site
        assert "Traceback" not in site.log, site.log


def run_sadc(site, *arguments):
    return subprocess.check_output([*SADC, *map(str, arguments)], env=site.command_environment, text=True)


def wait_until_idle(site):
    while site.query("SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"):
        time.sleep(0.5)
    assert not site.query("SELECT error FROM jobs_job WHERE status = 'failed'")


def _start_training(site):
    """Every run has a window of its own, so each puts its pictures through the backbone afresh."""
    paper = inputs.paper_sized_set()
    recordings = sorted(paper.glob("match-*.m4a"))[:4]
    header, *rows = (paper / "labels.csv").read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        labels = Path(folder, "labels.csv")
        labels.write_text("\n".join([header, *(row for row in rows if any(each.name in row for each in recordings))]))
        run_sadc(site, "add", "--team", TEAM, *recordings, labels)
    for seconds in (10, 11, 12):
        site.admin.post(
            f"{site.url}/api/v1/runs/", json={"kind": "resnet50", "window_seconds": seconds}
        ).raise_for_status()
    wait_for(lambda: site.query("SELECT id FROM jobs_job WHERE kind = 'train' AND progress > 0.02"), 300)


def _measure(site, crowd, seconds_between_marks):
    def count_marks():
        return site.query("SELECT count(*) FROM annotations_mark")[0][0]

    def is_over():
        return time.monotonic() > deadline

    before, deadline = count_marks(), time.monotonic() + SECONDS
    with ThreadPoolExecutor(FANS + STREAMS) as pool:
        marking = [pool.submit(fan.annotate, is_over, seconds_between_marks) for fan in crowd]
        streaming = [pool.submit(fan.stream, is_over) for fan in crowd[:STREAMS]]
        times = [seconds for each in marking for seconds in each.result()]
        streamed = sum(each.result() for each in streaming)
    assert site.query("SELECT id FROM jobs_job WHERE kind = 'train' AND status = 'running'")
    return [milliseconds(times), f"{len(times)} / {count_marks() - before}", f"{streamed / SECONDS / 1e6:.0f}"]


def crowd():
    rows = []
    for title, on_services in (("One machine", False), ("nginx, PostgreSQL, Redis, S3", True)):
        with installation(on_services=on_services) as site:
            url = site.upload(site.admin, inputs.full_match())
            wait_until_idle(site)
            site.admin.post(f"{url}fans/open/", {"viewers_wanted": 20, "days": 1}).raise_for_status()
            [(token,)] = site.query("SELECT token FROM accounts_invitation")
            fans = [Fan(site, f"{site.url}/join/{token}/", f"Fan {number}") for number in range(FANS)]
            _start_training(site)
            rows += [[title, f"{seconds} s", *_measure(site, fans, seconds)] for seconds in (10, 2)]
    print_table(
        ["Set-up", "Each fan marks every", "Median / 95th percentile / worst (ms)", "Sent / stored", "Video (MB/s)"],
        *rows,
    )
