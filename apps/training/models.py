"""Datasets, training runs and reports. Times here are match times, as each match was laid out when it was frozen."""

import uuid
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db import models

from apps.accounts.models import Role, Team, TeamScoped, User
from apps.detection.models import TrainedModel
from apps.jobs.models import Job
from apps.matches.models import Match
from apps.training.stored_scores import unpack_scores
from sadc_platform.engine import splits
from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.kinds import KINDS, RECIPES, SPOTTER, Settings
from sadc_platform.engine.detectors.lessons import Epoch
from sadc_platform.engine.truth import TrueEvent, Truth


class Side(models.TextChoices):
    TRAIN = splits.TRAIN, "Training"
    VALIDATION = splits.VALIDATION
    TEST = splits.TEST


class Sharing(models.Model):
    """A team that has this row lets site admins train models for all teams on its labelled matches."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="sharing")
    created_at = models.DateTimeField(auto_now_add=True)


class Placement(models.Model):
    """The side that a match keeps from one dataset to the next: one in its team's, and one in shared datasets."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="placements")
    is_shared = models.BooleanField()
    side = models.CharField(max_length=10, choices=Side)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "is_shared"], name="one_side_per_match")]


class _OfDataset(TeamScoped[Any]):
    """Whatever names the matches of a shared dataset is for site admins alone."""

    shared_path = "dataset__is_shared"

    def for_user(self, user: User | AnonymousUser, role: Role = Role.VIEWER) -> Self:
        rows = super().for_user(user, role)
        return rows if user.is_superuser else rows.filter(**{self.shared_path: False})


class DatasetQuerySet(_OfDataset):
    shared_path = "is_shared"


class Dataset(models.Model):
    """Never changed once it is made."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="datasets")
    number = models.PositiveIntegerField()
    is_shared = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64)
    summary = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint(fields=["team", "is_shared", "number"], name="one_dataset_per_number")]

    @property
    def name(self) -> str:
        return f"{'Shared dataset' if self.is_shared else 'Dataset'} {self.number}"


class DatasetMatch(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="members")
    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="snapshots")
    title = models.CharField(max_length=200)
    file_name = models.CharField(max_length=255)
    side = models.CharField(max_length=10, choices=Side)
    layout = models.JSONField()
    sound_key = models.CharField(max_length=64)
    # The built-in detector's first scores, by which a copy is still known when the match is gone.
    opening = models.BinaryField()  # little-endian float16
    # Copies of one recording have the same group, and short recordings that share a background the same pool.
    group = models.PositiveIntegerField()
    pool = models.PositiveIntegerField(null=True)
    labels = models.JSONField()

    class Meta:
        ordering = ["id"]

    @property
    def duration(self) -> float:
        return float(sum(duration for *_, duration in self.layout))

    @property
    def part_ids(self) -> set[str]:
        return {part_id for part_id, *_ in self.layout}

    @cached_property
    def truth(self) -> Truth:
        watched, reviewed = (tuple(map(tuple, self.labels[name])) for name in ("watched", "reviewed"))
        return Truth(self.duration, tuple(TrueEvent(*event) for event in self.labels["events"]), watched, reviewed)

    @property
    def opening_scores(self) -> FloatArray:
        return np.frombuffer(self.opening, "<f2").astype(np.float32)

    def keep_opening(self, scores: FloatArray) -> None:
        self.opening = splits.opening_of(scores).astype("<f2").tobytes()

    def freeze(self, truth: Truth) -> None:
        self.truth, self.labels = truth, {"events": truth.events, "watched": truth.watched, "reviewed": truth.reviewed}


class DownloadQuerySet(_OfDataset):
    team_path = "dataset__team"


class Download(models.Model):
    """A dataset packed as the paper has it."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="download")
    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="download")
    window_seconds = models.PositiveIntegerField()
    recipe = models.CharField(max_length=20)
    file = models.FileField(max_length=200, blank=True)
    size = models.PositiveBigIntegerField(default=0)

    objects = DownloadQuerySet.as_manager()

    @property
    def folder(self) -> str:
        return f"datasets/{self.job_id}"


class RunQuerySet(_OfDataset):
    team_path = "dataset__team"


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="runs")
    name = models.CharField(max_length=100)
    chosen = models.JSONField()
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    history = models.JSONField(default=list)

    model = models.OneToOneField(TrainedModel, models.SET_NULL, null=True, related_name="run")
    kept_epoch = models.PositiveIntegerField(null=True)
    labels = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]

    @property
    def settings(self) -> Settings:
        return Settings(**self.chosen)

    @property
    def epochs(self) -> list[Epoch]:
        return [Epoch(**epoch) for epoch in self.history]

    @property
    def facts(self) -> list[str]:
        chosen = self.settings
        pictures = [] if chosen.kind == SPOTTER else [RECIPES[chosen.recipe]]
        return [KINDS[chosen.kind], *pictures, f"{chosen.window_seconds} s windows", f"seed {chosen.seed}"]


class ReportQuerySet(_OfDataset):
    team_path = "dataset__team"


class Report(models.Model):
    """How a model, or without one the built-in detector, does on the matches of a dataset that it has not seen."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="reports")
    model = models.ForeignKey(TrainedModel, models.CASCADE, null=True, related_name="reports")
    window_seconds = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.CASCADE, related_name="report")

    # Filled in when the job is done: figures over all matches, for lists and for timed events.
    headline = models.JSONField(default=dict)
    timed = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReportQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def own_job(self) -> Job | None:
        """A shared model's job names the team on whose pages it was trained, which other teams are not told."""
        return None if self.dataset.is_shared else self.job

    @property
    def title(self) -> str:
        return self.model.name if self.model else excitement.TITLE


class ReportMatch(models.Model):
    """The fields of `reports.scoring.MatchScores`, for one test match."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    report = models.ForeignKey(Report, models.CASCADE, related_name="rows")
    member = models.ForeignKey(DatasetMatch, models.RESTRICT, related_name="+")
    observed = models.TextField()
    packed_scores = models.BinaryField()
    timed = models.JSONField()

    class Meta:
        ordering = ["member_id"]

    @cached_property
    def scores(self) -> dict[str, FloatArray]:
        return unpack_scores(self.packed_scores)
