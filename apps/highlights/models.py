import uuid
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Team, TeamScoped, User, new_token
from apps.jobs.models import Job
from apps.matches.models import Match, Part


class ReelQuerySet(TeamScoped["Reel"]):
    def showing(self, match_id: uuid.UUID) -> Self:
        holding_it = ReelClip.objects.filter(part__match=match_id).values("reel")
        return self.filter(models.Q(match=match_id) | models.Q(id__in=holding_it))


class Reel(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="reels")
    # The match on whose page it was begun. Its clips may come from any of the team's.
    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="reels")
    title = models.CharField(max_length=200, default="")
    length_seconds = models.PositiveIntegerField()
    min_score = models.FloatField()

    title_card = models.CharField(max_length=200, blank=True)
    fades = models.BooleanField(default=False)
    even_loudness = models.BooleanField(default=False)
    vertical = models.BooleanField(default=False)

    # Raised by each change, so that two editors cannot overwrite each other unawares.
    version = models.PositiveBigIntegerField(default=0)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReelQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def get_absolute_url(self) -> str:
        return reverse("reel", args=[self.id])

    @property
    def folder(self) -> str:
        return f"reels/{self.id}"

    @property
    def seconds(self) -> float:
        return sum(clip.end - clip.start for clip in self.clips.all())

    @property
    def finished(self) -> "Render | None":
        """The file that is played, downloaded and shared. It stays until a newer one is ready."""
        return next((each for each in self.renders.all() if each.file and not each.is_single_clip), None)

    @property
    def is_shared(self) -> bool:
        return any(link.expires_at is None or link.expires_at > timezone.now() for link in self.links.all())

    @property
    def pending(self) -> "Render | None":
        return next((each for each in self.renders.all() if not each.file and not each.is_single_clip), None)


class ReelClip(models.Model):
    """Belongs to the part that holds its start. Its end may lie in a later part."""

    reel = models.ForeignKey(Reel, models.CASCADE, related_name="clips")
    position = models.PositiveSmallIntegerField()
    part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    start = models.FloatField()
    end = models.FloatField()
    # The moment that it shows.
    time = models.FloatField(null=True)
    label = models.CharField(max_length=100, blank=True)
    caption = models.CharField(max_length=200, blank=True)
    focus = models.FloatField(default=0.5)

    class Meta:
        ordering = ["position"]


class RenderQuerySet(TeamScoped["Render"]):
    team_path = "reel__team"


class Render(models.Model):
    """A reel, or one clip of it, as a file. Its plan is frozen, so the reel can be edited while it is being made."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="render")
    reel = models.ForeignKey(Reel, models.CASCADE, related_name="renders")
    is_single_clip = models.BooleanField(default=False)
    plan = models.JSONField()

    file = models.FileField(max_length=200, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    duration = models.FloatField(default=0)
    has_picture = models.BooleanField(default=True)
    why_reencoded = models.TextField(blank=True)
    # Where each clip starts in the file.
    starts = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    objects = RenderQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def chapters(self) -> list[tuple[float, Any]]:
        return [(start, clip["chapter"]) for start, clip in zip(self.starts, self.plan["clips"], strict=False)]


class ShareLinkQuerySet(TeamScoped["ShareLink"]):
    team_path = "reel__team"

    def usable(self) -> Self:
        return self.filter(models.Q(expires_at=None) | models.Q(expires_at__gt=timezone.now()))


class ShareLink(models.Model):
    """Lets anyone who has it watch one reel. Revoking deletes the row."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    reel = models.ForeignKey(Reel, models.CASCADE, related_name="links")
    # Kept readable, so that the link and its QR code can be shown again.
    token = models.CharField(max_length=40, unique=True, default=new_token)
    expires_at = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ShareLinkQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}{reverse('watch', args=[self.token])}"
