"""Store detections by part, and read them back in match time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

import numpy as np
from django.db.models import Count, F, Q

from apps.detection.activation import active_detector
from apps.detection.models import PredictedMoment, Prediction
from apps.matches.models import Match
from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment

_STORED_SCORE = np.dtype("<f4")


def save_detection(match: Match, detection: Detection, *, detector: str = "", title: str = "") -> None:
    timeline = match.timeline()
    for number, (part, offset) in enumerate(zip(match.parts.all(), timeline.part_starts, strict=True)):
        prediction = Prediction.objects.create(
            part=part,
            track=part.track,
            detector=detector or detection.model,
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


def excitement_scores(matches: Sequence[Match]) -> dict[UUID, FloatArray]:
    """Return the built-in detector's score for each second of each match."""
    rows = Prediction.objects.filter(part__match__in=matches, detector=excitement.NAME, track=F("part__track"))
    stored = defaultdict[UUID, bytes](bytes)
    for match_id, scores in rows.order_by("part__position").values_list("part__match", "scores"):
        stored[match_id] += bytes(scores)
    return {match.id: np.frombuffer(stored[match.id], _STORED_SCORE) for match in matches}


def count_moments(matches: Sequence[Match]) -> dict[UUID, int]:
    """Return how many moments each of one team's matches lists at the default sensitivity."""
    wanted = [excitement.NAME, active_detector(matches[0].team)] if matches else []
    rows = Prediction.objects.filter(part__match__in=matches, detector__in=wanted).values_list(
        "detector", "part__match"
    )
    listed = list(rows.annotate(count=Count("moments", filter=Q(moments__score__gte=DEFAULT_MIN_SCORE))))
    counts = {match_id: count for name in wanted for detector, match_id, count in listed if detector == name}
    return {match.id: counts.get(match.id, 0) for match in matches}


def detectors_of(match: Match) -> dict[str, str]:
    """Return the title of each detector that has predictions for a match, the built-in one first."""
    rows = Prediction.objects.filter(part__match=match).order_by("id").values_list("detector", "title")
    return {detector: title or excitement.TITLE for detector, title in rows}


def usual_detector(match: Match) -> str:
    """Return the team's active model if it has heard this match, and the built-in detector if not."""
    active = active_detector(match.team)
    return active if active in detectors_of(match) else excitement.NAME
