"""`./run drill [--embedded] [--small-disk FOLDER]`: break things under load, then check that nothing was lost."""

import argparse
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import UUID

from tests.drill.audit import audit
from tests.drill.client import Client
from tests.drill.faults import Faults
from tests.drill.work import BACKLOG, Work
from tests.support.cluster import Cluster
from tests.support.server import SADC, TEAM, Server
from tests.support.services import running_services

JOBS = 100
SECONDS_BETWEEN_FAULTS = 6
SETTINGS = {"SADC_LOG_LEVEL": "info", "SADC_WEBHOOK_NETWORKS": "127.0.0.1/32"}


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def _small_disk(given, folder):
    if given:
        if shutil.disk_usage(given).total > 4 * 10**9:
            raise SystemExit(f"The drill fills {given}, so it must be a file system of its own, of 1 to 4 GB.")
        with tempfile.TemporaryDirectory(dir=given) as name:
            yield Path(name)
        return
    folder.mkdir()
    if subprocess.call(["mount", "-t", "tmpfs", "-o", "size=1500m", "tmpfs", folder]):
        raise SystemExit("Run this as root, or name a file system of 1 to 4 GB with --small-disk.")
    try:
        yield folder
    finally:
        subprocess.call(["umount", "--lazy", folder])


def _start(stack, folder, disk, *, embedded):
    if embedded:
        (folder / "data").symlink_to(disk)
        site = stack.enter_context(Server(folder, services=None, **SETTINGS))
        return site, None, site.environment
    services = stack.enter_context(running_services())
    on_disk = {name: disk / name for name in ("web-1", "worker-1", "worker-2")}
    site = stack.enter_context(Cluster(folder, services.addresses, data_folders=on_disk, **SETTINGS))
    return site, services, site.trainer.environment


def drill(folder, *, embedded, small_disk):
    with ExitStack() as stack:
        disk = stack.enter_context(_small_disk(small_disk, folder / "disk"))
        site, services, environment = _start(stack, folder, disk, embedded=embedded)
        token = subprocess.check_output(
            [*SADC, "token", "drill@example.org", "--team", TEAM], env=environment, text=True
        )
        client = Client(site, token.strip())
        receiver = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Receiver))
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        events = ["match.analysed", "reel.ready", "model.trained"]
        client.post("webhooks/", url=f"http://127.0.0.1:{receiver.server_port}/", events=events)

        work, began = Work(client, folder), time.monotonic()
        for path in work.scripts:
            work.add_labelled_match(path)
        _work_through_faults(work, Faults(site, services, disk))
        while unfinished := site.query("SELECT id FROM jobs_job WHERE status != 'done'"):
            client.finish(client.call("GET", f"jobs/{UUID(str(unfinished[0][0]))}/").json())
        seconds = work.hold_a_backlog_behind_training()
        print(f"With {BACKLOG} jobs behind training runs, a new upload was analysed in {seconds:.1f} s.")
        audit(site, client, work, environment)
        _summarise(site, client, time.monotonic() - began)


def _work_through_faults(work, faults):
    is_over = threading.Event()

    def count_jobs():
        return len(faults.site.query("SELECT id FROM jobs_job"))

    with ThreadPoolExecutor(5) as pool:
        tasks = [pool.submit(work.upload_and_cut, number, is_over.is_set) for number in range(3)]
        tasks += [pool.submit(work.train), pool.submit(work.mark, is_over.is_set)]
        try:
            for fault in faults.in_order():
                time.sleep(SECONDS_BETWEEN_FAULTS)
                if failed := [task for task in tasks if task.done() and task.exception()]:
                    failed[0].result()
                print(f"{fault.__name__.replace('_', ' ')}, with {faults.wait_for_work()} jobs running", flush=True)
                fault()
            while count_jobs() < JOBS and not any(task.done() for task in tasks[:3]):
                time.sleep(1)
        finally:
            is_over.set()
        for task in tasks:
            task.result()


def _summarise(site, client, seconds):
    jobs = site.query("SELECT kind, attempt, deaths FROM jobs_job")
    print(f"Passed in {seconds:.0f} s: {len(client.uploads)} uploads and {len(client.marks)} marks survived.")
    print(f"{len(jobs)} jobs: {dict(Counter(kind for kind, *_ in jobs))}")
    print(f"{sum(attempt > 1 for _, attempt, _ in jobs)} took more than one attempt.")
    print(f"Clients tried again after: {dict(client.setbacks)}")


parser = argparse.ArgumentParser(prog="./run drill", description=__doc__)
parser.add_argument("--embedded", action="store_true", help="Drill `sadc serve` with no services.")
parser.add_argument("--small-disk", type=Path, help="A small file system to fill. Root can do without.")
options, workplace = vars(parser.parse_args()), Path(tempfile.mkdtemp(prefix="sadc-drill-"))
print(f"If the drill fails, its logs stay in {workplace}.", flush=True)
drill(workplace, **options)
shutil.rmtree(workplace)
