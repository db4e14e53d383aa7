from collections.abc import Sequence
from functools import partial

from django.db import transaction

from apps.accounts.models import User
from apps.detection.services import load_detection
from apps.highlights.models import Reel, ReelClip
from apps.jobs.models import JobKind, Queue
from apps.jobs.services import enqueue
from apps.matches.files import remove_folder
from apps.matches.models import Match
from sadc_platform.engine.clips import LONGEST_REEL_SECONDS, SHORTEST_REEL_SECONDS, Clip, split_at_joins, total_seconds
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.errors import BadInputError

RENDER = JobKind("render", Queue.REELS, time_limit_seconds=6 * 3600)


def request_reel(match: Match, *, length_seconds: int, min_score: float, requested_by: User) -> Reel:
    if not SHORTEST_REEL_SECONDS <= length_seconds <= LONGEST_REEL_SECONDS:
        raise BadInputError(f"A reel lasts from {SHORTEST_REEL_SECONDS} to {LONGEST_REEL_SECONDS} seconds.")
    if not match.job.is_done:
        raise BadInputError("The match has not been analysed yet.")
    reel = Reel(
        team=match.team, match=match, length_seconds=length_seconds, min_score=min_score, created_by=requested_by
    )
    if not moments_for(reel):
        raise BadInputError("No moments are listed, so there is nothing to cut. Raise the sensitivity to find more.")
    with transaction.atomic():
        same = match.reels.filter(length_seconds=length_seconds, min_score=min_score)
        if under_way := same.filter(job__in=match.team.jobs.unfinished()).first():
            return under_way
        reel.job = enqueue(RENDER, match.team, reel.id)
        reel.save()
    return reel


def moments_for(reel: Reel) -> list[Moment]:
    return load_detection(reel.match).listed(reel.min_score)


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
