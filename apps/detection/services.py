"""Store detections by part, and read them back in match time."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

import numpy as np
from django.db.models import Count

from apps.detection.models import PredictedMoment, Prediction
from apps.matches.models import Match
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment

_STORED_SCORE = np.dtype("<f4")


def save_detection(match: Match, detection: Detection, *, title: str = "") -> None:
    timeline = match.timeline()
    for number, (part, offset) in enumerate(zip(match.parts.all(), timeline.part_starts, strict=True)):
        prediction = Prediction.objects.create(
            part=part,
            track=part.track,
            detector=detection.model,
            title=title,
            scores=detection.scores[int(offset) :][: math.ceil(part.duration)].astype(_STORED_SCORE).tobytes(),
            whistles=[time - offset for time in detection.whistles if timeline.locate(time)[0] == number],
        )
        PredictedMoment.objects.bulk_create(
            PredictedMoment(prediction=prediction, **asdict(moment.shifted(-offset)))
            for moment in detection.moments
            if timeline.locate(moment.time)[0] == number
        )


def load_detection(match: Match, detector: str = excitement.NAME) -> Detection:
    timeline = match.timeline()
    scores = np.zeros(math.ceil(timeline.duration), np.float32)
    moments, whistles = [], []
    for part, offset in zip(match.parts.all(), timeline.part_starts, strict=True):
        prediction = part.predictions.get(track=part.track, detector=detector)
        stored = np.frombuffer(prediction.scores, _STORED_SCORE)[: len(scores) - int(offset)]
        scores[int(offset) :][: len(stored)] = stored
        whistles += [time + offset for time in prediction.whistles]
        rows = prediction.moments.values_list("time", "start", "end", "score", "label")
        moments += [Moment(*row).shifted(offset) for row in rows]
    moments.sort(key=lambda moment: -moment.score)
    return Detection(detector, timeline.duration, scores, tuple(moments), tuple(whistles))


def count_moments(matches: Sequence[Match]) -> dict[UUID, int]:
    """Return how many moments each match lists at the default sensitivity."""
    listed = PredictedMoment.objects.filter(
        prediction__part__match__in=matches, prediction__detector=excitement.NAME, score__gte=DEFAULT_MIN_SCORE
    )
    counts = dict(listed.values_list("prediction__part__match").annotate(Count("id")))
    return {match.id: counts.get(match.id, 0) for match in matches}


def detectors_of(match: Match) -> dict[str, str]:
    """Return the title of each detector that has predictions for a match, the built-in one first."""
    rows = Prediction.objects.filter(part__match=match).order_by("id").values_list("detector", "title")
    return {detector: title or "Detector" for detector, title in rows}
