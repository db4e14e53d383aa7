import uuid
from functools import cached_property
from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from apps.accounts.models import Team, TeamScoped, User
from apps.jobs.models import Job
from sadc_platform.engine.timeline import Timeline

DETAILS = ("title", "home", "away", "date", "season", "competition")


def part_folder(part_id: uuid.UUID) -> str:
    return f"parts/{part_id}"


class MatchQuerySet(TeamScoped["Match"]):
    def search(self, text: str) -> Self:
        matches = self
        for word in text.casefold().split():
            matches = matches.filter(search_text__contains=word)
        return matches


class Match(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="matches")
    title = models.CharField(max_length=200, blank=True)
    home = models.CharField("home side", max_length=100, blank=True)
    away = models.CharField("away side", max_length=100, blank=True)
    date = models.DateField(null=True, blank=True)
    season = models.CharField(max_length=40, blank=True)
    competition = models.CharField(max_length=100, blank=True)
    # The details in folded case, because SQLite ignores letter case only in ASCII.
    search_text = models.TextField(editable=False)

    is_generated = models.BooleanField(default=False)
    description = models.TextField(blank=True)
    duration = models.FloatField(default=0)
    thumbnail = models.FileField(max_length=200, blank=True)
    job = models.OneToOneField(Job, models.RESTRICT, related_name="analysed_match")
    # Finds the moments again after a change of parts or tracks. The match stays in use meanwhile.
    refresh_job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="refreshed_match")
    # Set together with the periods.
    half_minutes = models.PositiveSmallIntegerField(null=True)

    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MatchQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["team", "-created_at"])]

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.id])

    @property
    def sides(self) -> str:
        return " v ".join(side for side in (self.home, self.away) if side)

    @property
    def file_name(self) -> str:
        """What label files call it. Naming one part alone would give its times to that part."""
        return " + ".join(part.file_name for part in self.parts.all())

    def timeline(self) -> Timeline:
        return Timeline(tuple(part.duration for part in self.parts.all()))

    def layout(self) -> list[list[Any]]:
        """Return each part's id, sound track and length, in order. Match times mean the same while this does."""
        return [[str(part.id), part.track, part.duration] for part in self.parts.all()]

    def part_starts(self) -> dict[uuid.UUID, float]:
        return dict(zip((part.id for part in self.parts.all()), self.timeline().part_starts, strict=True))

    def locate(self, seconds: float) -> tuple["Part", float]:
        """Return the part that holds a match time, and the match time at which that part starts."""
        parts, timeline = self._laid_out
        number, _ = timeline.locate(seconds)
        return parts[number], timeline.part_starts[number]

    @cached_property
    def _laid_out(self) -> tuple[list["Part"], Timeline]:
        return list(self.parts.all()), self.timeline()


class PartQuerySet(TeamScoped["Part"]):
    team_path = "match__team"


class Part(models.Model):
    """One file of a match. Stored times are seconds into a part, so reordering parts misplaces nothing."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    match = models.ForeignKey(Match, models.CASCADE, related_name="parts")
    position = models.PositiveSmallIntegerField(default=0)

    original = models.FileField(max_length=200)
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    content_hash = models.CharField(max_length=64, db_index=True)

    track = models.PositiveSmallIntegerField()
    # Becomes the track once it has been analysed.
    wanted_track = models.PositiveSmallIntegerField(null=True)
    has_picture = models.BooleanField()
    duration = models.FloatField(default=0)
    ends_early = models.BooleanField(default=False)

    # What browsers are given: the original, a converted copy, or nothing while that is being made.
    playback = models.FileField(max_length=200, blank=True)
    playback_type = models.CharField(max_length=40, blank=True)
    playback_job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="playback_part")
    sound_copy = models.FileField(max_length=200, blank=True)

    objects = PartQuerySet.as_manager()

    class Meta:
        ordering = ["position"]


class Keyframes(models.Model):
    """A cache, good while the part's playback file is the one named here."""

    part = models.OneToOneField(Part, models.CASCADE, primary_key=True, related_name="+")
    playback = models.CharField(max_length=200)
    times = models.BinaryField()  # little-endian float64


class Period(models.Model):
    """A stretch of play, such as a half. A new match has one, from its first second to its last."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="periods")
    number = models.PositiveSmallIntegerField()
    start_part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    start_seconds = models.FloatField()
    end_part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    end_seconds = models.FloatField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["match", "number"], name="one_period_per_number")]


class FeatureFile(models.Model):
    part = models.ForeignKey(Part, models.CASCADE, related_name="feature_files")
    track = models.PositiveSmallIntegerField()
    version = models.PositiveSmallIntegerField()
    file = models.FileField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part", "track"], name="one_feature_file_per_track")]


class UploadQuerySet(TeamScoped["Upload"]):
    def unfinished(self) -> Self:
        return self.filter(match=None)


class Upload(models.Model):
    """A file on its way in. The row outlives its last byte, so that a repeated request finds the same match."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="uploads")
    file_name = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64, blank=True)
    details = models.JSONField(default=dict)

    size = models.PositiveBigIntegerField()
    received = models.PositiveBigIntegerField(default=0)
    running_hash = models.CharField(max_length=64, blank=True)
    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="+")
    touched_at = models.DateTimeField(auto_now=True, db_index=True)

    objects = UploadQuerySet.as_manager()

    @property
    def percent(self) -> int:
        return 100 * self.received // self.size


class EventTypeQuerySet(TeamScoped["EventType"]):
    pass


class EventType(models.Model):
    """A kind of event that a team marks. One that is no longer wanted is retired, so that its marks remain."""

    _SECONDS = (MinValueValidator(0), MaxValueValidator(120))

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="event_types")
    position = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=100)
    colour = models.CharField(
        max_length=7,
        default="#64748b",
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", "Use a colour like #16a34a.")],
    )
    key = models.CharField(
        max_length=1,
        blank=True,
        validators=[RegexValidator(r"^[a-zA-Z1-9]\Z", "Use a letter, or a digit from 1 to 9.")],
    )
    lead_seconds = models.FloatField("lead (s)", default=5, validators=_SECONDS)
    lag_seconds = models.FloatField("lag (s)", default=5, validators=_SECONDS)
    is_key_moment = models.BooleanField("key moment", default=True)
    is_retired = models.BooleanField("retired", default=False)

    objects = EventTypeQuerySet.as_manager()

    class Meta:
        ordering = ["position", "name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_event_type_per_name")]

    @property
    def has_button(self) -> bool:
        return bool(self.key) and not self.is_retired
