from django.db import models

from apps.matches.models import Part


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
