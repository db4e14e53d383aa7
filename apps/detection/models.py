import uuid
from typing import Self

from django.db import models

from apps.accounts.models import Role, Team, User
from apps.jobs.models import Job
from apps.matches.models import Match, Part
from sadc_platform.engine.detectors.kinds import KINDS

MODEL_PREFIX = "model:"


class TrainedModelQuerySet(models.QuerySet["TrainedModel"]):
    def usable_by(self, team: Team) -> Self:
        return self.filter(models.Q(team=team, is_shared=False) | models.Q(is_offered=True))

    def for_any_team_of(self, user: User, role: Role = Role.VIEWER) -> Self:
        teams = Team.objects.for_user(user, role)
        theirs = models.Q(team__in=teams, is_shared=False) | models.Q(models.Exists(teams), is_offered=True)
        return self.all() if user.is_superuser else self.filter(theirs)

    def for_user(self, user: User, team: Team) -> Self:
        """Return the models that someone may see on the pages of a team that they have been let into."""
        return self.usable_by(team) | self.filter(is_shared=True) if user.is_superuser else self.usable_by(team)


class TrainedModel(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="models")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20)
    file = models.FileField(max_length=200)
    # It learnt from the matches that teams share, so it is the site admins' and not its team's.
    is_shared = models.BooleanField(default=False)
    is_offered = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TrainedModelQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def detector(self) -> str:
        """The name under which its predictions are stored."""
        return f"{MODEL_PREFIX}{self.id}"

    @property
    def folder(self) -> str:
        return f"models/{self.id}"

    @property
    def kind_title(self) -> str:
        return KINDS[self.kind]


class Activation(models.Model):
    """A team's latest row names its active model, and those before it are the way back. None is the built-in one."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="activations")
    model = models.ForeignKey(TrainedModel, models.CASCADE, null=True, related_name="activations")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class Inference(models.Model):
    """A request to run a model over one of a team's matches, or over all of them."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="inference")
    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="inferences")
    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="inferences")


class Prediction(models.Model):
    """What one detector heard in one part. Times are seconds into that part."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="predictions")
    track = models.PositiveSmallIntegerField()
    detector = models.CharField(max_length=64)
    title = models.CharField(max_length=255, blank=True)
    scores = models.BinaryField()  # little-endian float32, one a second
    whistles = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "track", "detector"], name="one_prediction_per_detector")
        ]


class PredictedMoment(models.Model):
    """Belongs to the part that holds its `time`. Its `start` and `end` may reach into the parts beside it."""

    prediction = models.ForeignKey(Prediction, models.CASCADE, related_name="moments")
    label = models.CharField(max_length=100)
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    score = models.FloatField()
