import uuid

from django.db import models

from apps.accounts.models import Team, TeamScoped, User
from apps.jobs.models import Job
from apps.matches.models import Match, Part


class ReelQuerySet(TeamScoped["Reel"]):
    pass


class Reel(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="reels")
    match = models.ForeignKey(Match, models.CASCADE, related_name="reels")
    length_seconds = models.PositiveIntegerField()
    min_score = models.FloatField()
    detector = models.CharField(max_length=64, default="excitement")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="reel")

    file = models.FileField(max_length=200, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    duration = models.FloatField(default=0)

    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReelQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def folder(self) -> str:
        return f"reels/{self.id}"

    @property
    def has_picture(self) -> bool:
        return not (self.file.name or "").endswith(".m4a")


class ReelClip(models.Model):
    reel = models.ForeignKey(Reel, models.CASCADE, related_name="clips")
    position = models.PositiveSmallIntegerField()
    part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    start = models.FloatField()
    end = models.FloatField()

    class Meta:
        ordering = ["position"]
