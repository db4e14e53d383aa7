import base64
import secrets
import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models.functions import Now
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

    class Meta:
        indexes = [models.Index(fields=["team", "-created_at"])]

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


class SpareFile(models.Model):
    """A stored file that is to be deleted, or a folder if the name ends in a slash.

    One that an attempt has stored stays for as long as that attempt runs, and for good if it publishes.
    """

    name = models.CharField(max_length=200)
    job_id = models.UUIDField(null=True)
    attempt = models.PositiveIntegerField(default=0)


class ProcessQuerySet(models.QuerySet["Process"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=Now() - Process.MISSING_AFTER)


class Process(models.Model):
    """A web server, worker or sweeper, as the command that keeps it running last reported. A clean stop deletes it."""

    WEB, SWEEPER = "web", "sweeper"
    MISSING_AFTER = timedelta(seconds=30)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    machine = models.CharField(max_length=255)
    # One of the two above, or a worker's queue.
    role = models.CharField(max_length=20)
    pid = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    # Of the disk that holds its machine's data folder.
    disk_bytes = models.PositiveBigIntegerField()
    free_bytes = models.PositiveBigIntegerField()

    objects = ProcessQuerySet.as_manager()

    class Meta:
        ordering = ["machine", "role"]


class WebhookEvent(models.TextChoices):
    MATCH_ANALYSED = "match.analysed", "A match is analysed"
    MODEL_TRAINED = "model.trained", "A model is trained"
    REEL_READY = "reel.ready", "A reel is ready"


def new_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class WebhookQuerySet(TeamScoped["Webhook"]):
    pass


class Webhook(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    events = models.JSONField()
    secret = models.CharField(max_length=60, default=new_signing_secret)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = WebhookQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]


class DeliveryQuerySet(TeamScoped["Delivery"]):
    team_path = "webhook__team"


class Delivery(models.Model):
    """One message to one webhook, with the log of its attempts. It is due no more once it is delivered or given up."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.CharField(max_length=40)
    body = models.TextField()
    attempts = models.JSONField(default=list)
    is_delivered = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def status(self) -> str:
        return "delivered" if self.is_delivered else "waiting" if self.due_at else "failed"
