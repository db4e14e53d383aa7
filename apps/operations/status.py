"""How the installation is doing, for the operations page and for Prometheus."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Count, F, Min, Q, Sum
from django.utils import timezone

from apps.accounts.models import Team
from apps.jobs.models import UNFINISHED, Job, Process, Queue, SpareFile, Status
from apps.matches.models import Upload
from apps.matches.room import IN_PROGRESS_WITHIN, quota_bytes, with_used_bytes
from sadc_platform.engine.sizes import SPARE_BYTES
from sadc_platform.stores import store


@dataclass(frozen=True)
class QueueStatus:
    name: str
    workers: int
    waiting: int
    running: int
    failed: int
    # Since the job was first asked for, even if it has been retried.
    oldest_wait_seconds: float


@dataclass(frozen=True)
class Machine:
    name: str
    alive: list[Process]
    missing: list[Process]
    disk_bytes: int
    free_bytes: int

    @property
    def used_bytes(self) -> int:
        return self.disk_bytes - self.free_bytes


@dataclass(frozen=True)
class TeamStorage:
    team: Team
    used_bytes: int
    quota_bytes: int | None


@dataclass(frozen=True)
class SiteStatus:
    queues: list[QueueStatus]
    machines: list[Machine]
    has_sweeper: bool
    # The fullest first.
    teams: list[TeamStorage]
    store_free_bytes: int | None
    uploads_under_way: int
    uploads_paused: int
    upload_bytes_to_come: int
    files_to_delete: int

    @property
    def used_bytes(self) -> int:
        return sum(each.used_bytes for each in self.teams)

    @property
    def unserved_queues(self) -> list[QueueStatus]:
        return [queue for queue in self.queues if queue.waiting and not queue.workers]

    @property
    def full_machines(self) -> list[Machine]:
        return [machine for machine in self.machines if machine.alive and machine.free_bytes <= SPARE_BYTES]


def site_status() -> SiteStatus:
    machines = _machines()
    roles = Counter(process.role for machine in machines for process in machine.alive)
    teams = with_used_bytes(Team.objects.all()).order_by("-used_bytes", "name")
    is_moving = Q(touched_at__gt=timezone.now() - IN_PROGRESS_WITHIN)
    uploads = Upload.objects.unfinished().aggregate(
        uploads_under_way=Count("id", filter=is_moving),
        uploads_paused=Count("id", filter=~is_moving),
        upload_bytes_to_come=Sum(F("size") - F("received"), filter=is_moving, default=0),
    )
    running = Job.objects.filter(status=Status.RUNNING).values("id")
    return SiteStatus(
        queues=_queues(roles),
        machines=machines,
        has_sweeper=Process.SWEEPER in roles,
        teams=[TeamStorage(team, team.used_bytes, quota_bytes(team)) for team in teams],
        store_free_bytes=store().free_bytes(),
        files_to_delete=SpareFile.objects.exclude(job_id__in=running).count(),
        **uploads,
    )


def _queues(workers: Counter[str]) -> list[QueueStatus]:
    groups = Job.objects.filter(status__in=[*UNFINISHED, Status.FAILED]).values_list("queue", "status")
    rows: list[Any] = list(groups.annotate(jobs=Count("*"), oldest=Min("created_at")))
    counts = Counter({(queue, status): jobs for queue, status, jobs, _ in rows})
    waits = {queue: timezone.now() - oldest for queue, status, _, oldest in rows if status == Status.QUEUED}
    return [
        QueueStatus(
            name=queue,
            workers=workers[queue],
            waiting=counts[queue, Status.QUEUED],
            running=counts[queue, Status.RUNNING],
            failed=counts[queue, Status.FAILED],
            oldest_wait_seconds=max(waits[queue].total_seconds(), 0) if queue in waits else 0,
        )
        for queue in Queue.values
    ]


def _machines() -> list[Machine]:
    alive, machines = set(Process.objects.alive().values_list("id", flat=True)), []
    for name, group in groupby(Process.objects.all(), lambda process: process.machine):
        processes = list(group)
        latest = max(processes, key=lambda process: process.seen_at)
        here, missing = ([each for each in processes if (each.id in alive) is wanted] for wanted in (True, False))
        machines.append(Machine(name, here, missing, latest.disk_bytes, latest.free_bytes))
    return machines
