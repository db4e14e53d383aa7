from collections.abc import Sequence
from functools import partial

from django.db import transaction

from apps.accounts.models import User
from apps.detection.services import detectors_of, load_detection, usual_detector
from apps.highlights.models import Reel, ReelClip
from apps.jobs.models import JobKind, Queue
from apps.jobs.services import enqueue
from apps.matches.files import remove_folder
from apps.matches.models import Match
from sadc_platform.engine.clips import LONGEST_REEL_SECONDS, SHORTEST_REEL_SECONDS, Clip, split_at_joins, total_seconds
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.errors import BadInputError

RENDER = JobKind("render", Queue.REELS, time_limit_seconds=6 * 3600)


def request_reel(
    match: Match, *, length_seconds: int, min_score: float, requested_by: User, detector: str = ""
) -> Reel:
    if not SHORTEST_REEL_SECONDS <= length_seconds <= LONGEST_REEL_SECONDS:
        raise BadInputError(f"A reel lasts from {SHORTEST_REEL_SECONDS} to {LONGEST_REEL_SECONDS} seconds.")
    if not match.job.is_done:
        raise BadInputError("The match has not been analysed yet.")
    wanted = {"length_seconds": length_seconds, "min_score": min_score, "detector": detector or usual_detector(match)}
    reel = Reel(team=match.team, match=match, created_by=requested_by, **wanted)
    if not moments_for(reel):
        raise BadInputError("No moments are listed, so there is nothing to cut. Raise the sensitivity to find more.")
    with transaction.atomic():
        same = match.reels.filter(**wanted)
        if under_way := same.filter(job__in=match.team.jobs.unfinished()).first():
            return under_way
        reel.job = enqueue(RENDER, match.team, reel.id)
        reel.save()
    return reel


def moments_for(reel: Reel) -> list[Moment]:
    if reel.detector not in detectors_of(reel.match):
        raise BadInputError("The model whose moments were chosen has been deleted. Make the reel again.")
    return load_detection(reel.match, reel.detector).listed(reel.min_score)


def record_render(reel: Reel, clips: Sequence[Clip], *, name: str, size: int) -> None:
    Reel.objects.filter(id=reel.id).update(file=name, size=size, duration=total_seconds(clips))
    parts, timeline = list(reel.match.parts.all()), reel.match.timeline()
    pieces = [piece for clip in clips for piece in split_at_joins(clip, timeline)]
    ReelClip.objects.bulk_create(
        ReelClip(reel=reel, position=position, part=parts[part], start=piece.start, end=piece.end)
        for position, (part, piece) in enumerate(pieces)
    )


@transaction.atomic
def delete_reel(reel: Reel) -> None:
    transaction.on_commit(partial(remove_folder, reel.folder))
    reel.delete()
    reel.job.delete()
