"""Store detections by part, and read them back in match time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import prefetch_related_objects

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
_MOMENT = ("time", "start", "end", "score", "label")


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
        rows = prediction.moments.order_by("id").values_list(*_MOMENT)
        moments += [_moment(row, offset) for row in rows]
    moments.sort(key=lambda moment: -moment.score)
    return Detection(detector, timeline.duration, scores, tuple(moments), tuple(whistles))


def _moment(row: Sequence[Any], offset: float) -> Moment:
    time, start, end, score, label = row
    return Moment(time + offset, start + offset, end + offset, score, label)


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


def listed_moments(
    matches: Sequence[Match], *, detector: str = "", min_score: float = DEFAULT_MIN_SCORE
) -> dict[UUID, list[Moment]]:
    """Return the moments of each of one team's matches: `detector`'s if it has heard it, or else the usual one's."""
    prefetch_related_objects(matches, "parts", "periods")
    preferred = [detector, active_detector(matches[0].team) if matches else "", excitement.NAME]
    places = {part: (match.id, start) for match in matches for part, start in match.part_starts().items()}
    stored = Prediction.objects.filter(part__in=list(places), detector__in=preferred).values_list(
        "id", "part", "detector"
    )
    shown, found = dict[UUID, str](), {match.id: list[Moment]() for match in matches}
    chosen = {}
    for prediction, part, name in sorted(stored, key=lambda row: preferred.index(row[2])):
        match_id, offset = places[part]
        if shown.setdefault(match_id, name) == name:
            chosen[prediction] = found[match_id], offset
    rows = PredictedMoment.objects.filter(prediction__in=list(chosen), score__gte=min_score).order_by("id")
    for prediction, *row in rows.values_list("prediction", *_MOMENT):
        moments, offset = chosen[prediction]
        moments.append(_moment(row, offset))
    return found


def count_moments(matches: Sequence[Match]) -> dict[UUID, int]:
    """Return how many moments each of one team's matches lists at the default sensitivity."""
    listed = listed_moments(matches)
    clocks = {match.id: clock_of(match) for match in matches}
    return {match: sum(clocks[match].is_in_play(each.time) for each in moments) for match, moments in listed.items()}


def detectors_of(match: Match) -> dict[str, str]:
    """Return the title of each detector that has predictions for a match, the built-in one first."""
    rows = Prediction.objects.filter(part__match=match).order_by("id").values_list("detector", "title")
    return {detector: title or excitement.TITLE for detector, title in rows}


def usual_detector(match: Match) -> str:
    """Return the team's active model if it has heard this match, and the built-in detector if not."""
    active = active_detector(match.team)
    return active if active in detectors_of(match) else excitement.NAME
