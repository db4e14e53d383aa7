"""People's marks, what they watched, and the events agreed from them. Times are seconds into a part."""

import uuid
from typing import Self

from django.db import models

from apps.accounts.models import Team, TeamScoped, User
from apps.jobs.models import Job
from apps.matches.models import EventType, Match, Part


class Labelling(models.Model):
    """Where the labelling of one match stands."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="labelling")
    is_open = models.BooleanField(default=False)
    viewers_wanted = models.PositiveSmallIntegerField(default=3)

    # Anything that could change the vote raises `revision`. The events are up to date when the two are equal.
    revision = models.PositiveBigIntegerField(default=0)
    agreed_revision = models.PositiveBigIntegerField(default=0)
    agreed_at = models.DateTimeField(auto_now_add=True)
    alpha = models.FloatField(null=True)
    alpha_by_type = models.JSONField(default=dict)


class StretchQuerySet(TeamScoped["Stretch"]):
    team_path = "part__match__team"


class Stretch(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    part = models.ForeignKey(Part, models.CASCADE, related_name="stretches")
    start = models.FloatField()
    end = models.FloatField()
    is_verified = models.BooleanField(default=False)

    objects = StretchQuerySet.as_manager()

    class Meta:
        ordering = ["part__position", "start"]


class AssignmentQuerySet(TeamScoped["Assignment"]):
    team_path = "stretch__part__match__team"


class Assignment(models.Model):
    """One stretch in one person's hands."""

    class State(models.TextChoices):
        OPEN = "open"
        FINISHED = "finished"
        SKIPPED = "skipped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    stretch = models.ForeignKey(Stretch, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.RESTRICT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    active_at = models.DateTimeField(auto_now=True)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stretch", "user"], name="one_assignment_per_stretch")]


class ReviewClip(models.Model):
    """A few seconds for quick review: one of the detector's moments, or a random sample of the rest."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    part = models.ForeignKey(Part, models.CASCADE, related_name="review_clips")
    position = models.PositiveIntegerField()
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    is_sample = models.BooleanField()
    # The detector that is least sure about this clip, if any.
    doubted_by = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["position"]


class ReviewAnswer(models.Model):
    """Someone has labelled a clip. If they saw an event, there is a mark with this row's id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    clip = models.ForeignKey(ReviewClip, models.CASCADE, related_name="answers")
    user = models.ForeignKey(User, models.RESTRICT, related_name="+")
    is_trusted = models.BooleanField()
    version = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clip", "user"], name="one_answer_per_clip")]


class LabelImportQuerySet(TeamScoped["LabelImport"]):
    pass


class LabelImport(models.Model):
    """A label file, from its preview on. Its rows are written in batches and count only once `is_applied` is set."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="label_imports")
    file = models.FileField(max_length=200)
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(default=0)
    choices = models.JSONField(default=dict)
    # The latest preview, as JSON text, which keeps its order in any database. A large file's is made by a job.
    plan = models.TextField(blank=True)
    plan_basis = models.CharField(max_length=64, blank=True)
    preview_job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    is_applied = models.BooleanField(default=False)
    added = models.PositiveIntegerField(default=0)
    made_type_ids = models.JSONField(default=list)
    already_there = models.PositiveIntegerField(default=0)

    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LabelImportQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def folder(self) -> str:
        return f"imports/{self.id}"

    @property
    def detector(self) -> str:
        """The name under which any predictions in the file are stored."""
        return f"import:{self.id}"


class Source(models.TextChoices):
    WATCHING = "watching"
    REVIEW = "review"
    IMPORT = "import"


class Contribution(models.Model):
    """Something that a person or an imported file says about a part."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.RESTRICT, null=True, related_name="+")
    label_import = models.ForeignKey(LabelImport, models.CASCADE, null=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    # Whether it came from an analyst or an import, as things stood then.
    is_trusted = models.BooleanField()

    class Meta:
        abstract = True


class Occurrence(models.Model):
    """What marks and events have in common. It belongs to the part that holds its `time`."""

    event_type = models.ForeignKey(EventType, models.RESTRICT, related_name="+")
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    side = models.TextField(blank=True)
    player = models.TextField(blank=True)
    tags = models.JSONField(default=list)
    note = models.TextField(blank=True)

    class Meta:
        abstract = True


TIMES = ("time", "start", "end")
DESCRIPTIONS = ("side", "player", "tags", "note")


class Mark(Contribution, Occurrence):
    # The browser chooses the id and raises the version with each change, so a retry or a late request changes nothing.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    version = models.PositiveBigIntegerField(default=0)
    is_deleted = models.BooleanField(default=False)
    # Known only to lie between its start and its end.
    is_rough = models.BooleanField(default=False)
    assignment = models.ForeignKey(Assignment, models.SET_NULL, null=True, related_name="marks")

    class Meta:
        indexes = [
            models.Index(fields=["part", "time", "id"]),
            models.Index(fields=["part", "source", "time", "id"]),
            models.Index(fields=["event_type", "part", "time"]),
        ]


class Coverage(Contribution):
    """The seconds of a part that were really watched."""

    spans = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "user", "source", "is_trusted"], name="one_coverage_per_source")
        ]


class EventQuerySet(TeamScoped["Event"]):
    team_path = "match__team"

    def agreed(self) -> Self:
        return self.filter(status__in=Event.COUNTING)

    def decided(self) -> Self:
        return self.filter(status__in=[Event.Status.ACCEPTED, Event.Status.REJECTED])


class Event(Occurrence):
    """Derived from the marks, unless an analyst has accepted or rejected it."""

    class Status(models.TextChoices):
        AGREED = "agreed"
        OUTVOTED = "outvoted"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    COUNTING = (Status.AGREED, Status.ACCEPTED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    match = models.ForeignKey(Match, models.CASCADE, related_name="events")
    part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10, choices=Status)
    is_disputed = models.BooleanField(default=False)
    watchers = models.PositiveIntegerField(default=0)
    mark_ids = models.JSONField(default=list)
    # The marks as they were when an analyst decided.
    ruled_mark_ids = models.JSONField(default=list)
    # Side, player, tags and note in folded case, each on a line of its own after its field's initial.
    search_text = models.TextField(blank=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["part__position", "time", "id"]
        indexes = [
            models.Index(fields=["part", "event_type", "status"]),
            models.Index(fields=["part", "time", "id"]),
            models.Index(fields=["part", "time"], condition=models.Q(is_disputed=True), name="disputed_events"),
        ]

    @property
    def is_decided(self) -> bool:
        return self.status in (self.Status.ACCEPTED, self.Status.REJECTED)

    def index_for_search(self) -> None:
        texts = [("s", self.side), ("p", self.player), *(("t", tag) for tag in self.tags), ("n", self.note)]
        self.search_text = "".join(f"\n{field}:{' '.join(text.casefold().split())}\n" for field, text in texts if text)


class Decision(models.Model):
    """The log of what analysts decided. Rows are only ever added."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(User, models.RESTRICT, related_name="+")
    summary = models.TextField()
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class Standing(models.Model):
    """One person's record in one match, derived with its events."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="standings")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    is_trusted = models.BooleanField()
    watched_seconds = models.FloatField()
    marks = models.PositiveIntegerField()
    hits = models.FloatField()
    misses = models.FloatField()
    false_marks = models.FloatField()
    seconds = models.FloatField()
