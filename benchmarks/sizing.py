"""What one match costs on nginx, PostgreSQL, Redis and S3, in CPU seconds and bytes."""

import time
from contextlib import suppress

import boto3
import psutil

from benchmarks import inputs
from benchmarks.cluster_load import installation, wait_until_idle
from benchmarks.measuring import print_table, warm
from tests.support.services import BUCKET

MARKS = 150
_PARTS = ("Web", "Workers", "nginx", "PostgreSQL")


def _cpu_seconds(commands):
    total = 0
    for command in commands:
        for process in (root := psutil.Process(command.process.pid), *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def _readings(site):
    groups = (site.webs, [*site.workers, site.trainer, site.sweeper], [site.nginx], [site.services.postgresql])
    s3 = site.services.s3
    bucket = boto3.resource(
        "s3", endpoint_url=s3.url, aws_access_key_id=s3.key, aws_secret_access_key=s3.secret
    ).Bucket(BUCKET)
    [(rows,)] = site.query("SELECT pg_database_size(current_database())")
    return [
        time.monotonic(),
        *map(_cpu_seconds, groups),
        sum(each.size for each in bucket.objects.all()) / 1e6,
        rows / 1e6,
    ]


def _steps(site):
    """Do each step, and then yield its name."""

    def call(path, **body):
        reply = site.admin.post(f"{site.url}/api/v1/{path}", json=body)
        reply.raise_for_status()
        return reply.json()

    time.sleep(20)
    yield "Standing idle"
    match = site.upload(site.admin, inputs.full_match()).split("/")[-2]
    yield "Upload and analysis"
    call("reels/", match=match, length_seconds=180)
    yield "A 3-minute reel, copied"
    call("reels/", match=match, length_seconds=180, fades=True)
    yield "A 3-minute reel, encoded"
    for number in range(MARKS):
        call(
            "marks/", match=match, marks=[{"type": "Corner", "time": 35 * number + 9}], watched=[[0, 35 * number + 35]]
        )
    site.admin.get(f"{site.url}/api/v1/events/?match={match}").raise_for_status()
    yield f"{MARKS} marks and their events"
    [(part, size)] = site.query("SELECT id, size FROM matches_part ORDER BY size DESC LIMIT 1")
    for start in range(0, size, 2 * 2**20):
        assert (
            site.admin.get(f"{site.url}/parts/{part}/playback", headers={"Range": f"bytes={start}-"}).status_code == 206
        )
    yield "Watching all of it"
    site.upload(site.admin, _needing_conversion())
    yield "5 minutes of 720p MPEG-2: upload, analysis and playback copy"


def _needing_conversion():
    return inputs.derived("5-minutes-mpeg2.ts", "-t 300", "-c:v mpeg2video -b:v 4M -c:a ac3")


def sizing():
    warm(inputs.full_match())
    warm(_needing_conversion())
    with installation(on_services=True) as site:
        # The first job of each process loads libraries, which is no cost of a match.
        for _ in range(4):
            site.upload(site.admin, inputs.derived("6-seconds.mp4", "-t 6", "-c copy"))
        wait_until_idle(site)
        rows, before = [], _readings(site)
        for name in _steps(site):
            wait_until_idle(site)
            # A match's keyframes are listed just after its job is done.
            time.sleep(2)
            after = _readings(site)
            rows.append([name, *(f"{now - then:.1f}" for now, then in zip(after, before, strict=True))])
            before = after
    print_table(["", "Seconds", *(f"{part} (CPU s)" for part in _PARTS), "Bucket (MB)", "Database (MB)"], *rows)
