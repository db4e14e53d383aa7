"""Store detections by part, and read them back in match time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from uuid import UUID

import numpy as np
from django.db.models import Q, prefetch_related_objects

from apps.detection.activation import active_detector
from apps.detection.models import MODEL_PREFIX, PredictedMoment, Prediction
from apps.jobs.models import Job
from apps.matches.files import features_of
from apps.matches.models import Match
from apps.matches.periods import clock_of
from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment
from sadc_platform.engine.halves import suggest_periods
from sadc_platform.engine.spans import Span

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
        # A file of predictions may be about only some of the parts that have since been joined.
        if not (prediction := part.predictions.filter(detector=detector).first()):
            continue
        stored = np.frombuffer(prediction.scores, _STORED_SCORE)[: len(scores) - int(offset)]
        scores[int(offset) :][: len(stored)] = stored
        whistles += [time + offset for time in prediction.whistles]
        rows = prediction.moments.values_list("time", "start", "end", "score", "label")
        moments += [Moment(*row).shifted(offset) for row in rows]
    moments.sort(key=lambda moment: -moment.score)
    return Detection(detector, timeline.duration, scores, tuple(moments), tuple(whistles))


def forget_model_predictions(match: Match) -> None:
    """Drop what trained models made of a match whose sound has changed, and stop any that is listening to it."""
    Prediction.objects.filter(part__match=match, detector__startswith=MODEL_PREFIX).delete()
    Job.objects.filter(inference__match=match).delete()


def forget_predictions(match: Match) -> None:
    """Drop all that was worked out from a match's sound. Imported predictions stay."""
    forget_model_predictions(match)
    Prediction.objects.filter(part__match=match, detector=excitement.NAME).delete()


def moments_in_play(match: Match, detection: Detection) -> Detection:
    clock = clock_of(match)
    return replace(detection, moments=tuple(each for each in detection.moments if clock.is_in_play(each.time)))


def suggested_periods(match: Match, *, half_minutes: int) -> list[Span]:
    whistles, starts, features = (
        load_detection(match).whistles,
        match.timeline().part_starts,
        features_of(match.layout()),
    )
    return suggest_periods(whistles, match.duration, features=features, part_starts=starts, half_minutes=half_minutes)


def excitement_scores(matches: Sequence[Match]) -> dict[UUID, FloatArray]:
    """Return the built-in detector's score for each second of each match."""
    rows = Prediction.objects.filter(part__match__in=matches, detector=excitement.NAME)
    stored = defaultdict[UUID, bytes](bytes)
    for match_id, scores in rows.order_by("part__position").values_list("part__match", "scores"):
        stored[match_id] += bytes(scores)
    return {match.id: np.frombuffer(stored[match.id], _STORED_SCORE) for match in matches}


def count_moments(matches: Sequence[Match]) -> dict[UUID, int]:
    """Return how many moments each of one team's matches lists at the default sensitivity."""
    active = active_detector(matches[0].team) if matches else excitement.NAME
    heard = set(Prediction.objects.filter(part__match__in=matches, detector=active).values_list("part_id", flat=True))
    shown = Q(prediction__detector=active) | (Q(prediction__detector=excitement.NAME) & ~Q(prediction__part__in=heard))
    listed = PredictedMoment.objects.filter(shown, prediction__part__match__in=matches, score__gte=DEFAULT_MIN_SCORE)
    times = defaultdict(list)
    for part_id, time in listed.values_list("prediction__part", "time"):
        times[part_id].append(time)
    prefetch_related_objects(matches, "parts", "periods")
    counts = {}
    for match in matches:
        clock, starts = clock_of(match), match.part_starts()
        counts[match.id] = sum(clock.is_in_play(starts[part] + time) for part in starts for time in times[part])
    return counts


def detectors_of(match: Match) -> dict[str, str]:
    """Return the title of each detector that has predictions for a match, the built-in one first."""
    rows = Prediction.objects.filter(part__match=match).order_by("id").values_list("detector", "title")
    return {detector: title or excitement.TITLE for detector, title in rows}


def usual_detector(match: Match) -> str:
    """Return the team's active model if it has heard this match, and the built-in detector if not."""
    active = active_detector(match.team)
    return active if active in detectors_of(match) else excitement.NAME
