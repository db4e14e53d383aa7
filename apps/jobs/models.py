import uuid
from dataclasses import dataclass
from typing import Self

from django.db import models
from django.utils import timezone

from apps.accounts.models import Role, Team, TeamScoped


class Queue(models.TextChoices):
    """Each has a worker of its own, so that slow work never holds up quick work."""

    ANALYSIS = "analysis"
    REELS = "reels"
    CONVERSION = "conversion"
    INFERENCE = "inference"
    TRAINING = "training"


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
STOPPED = (Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True)
class JobKind:
    name: str
    queue: Queue
    time_limit_seconds: int


class JobQuerySet(TeamScoped["Job"]):
    def unfinished(self) -> Self:
        return self.filter(status__in=UNFINISHED)


class Job(models.Model):
    """The truth about one piece of slow work. A queue message only says which row to look at."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    subject = models.CharField(max_length=64)
    queue = models.CharField(max_length=20, choices=Queue)
    time_limit_seconds = models.PositiveIntegerField()

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    stage = models.CharField(max_length=100, blank=True)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    error = models.TextField(blank=True)

    attempt = models.PositiveIntegerField(default=0)
    deaths = models.PositiveSmallIntegerField(default=0)
    sends = models.PositiveIntegerField(default=0)
    resend_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_done(self) -> bool:
        return self.status == Status.DONE

    @property
    def role_to_change(self) -> Role:
        return Role.ADMIN if self.queue == Queue.TRAINING else Role.ANALYST

    @property
    def percent(self) -> int:
        return int(100 * self.progress)
