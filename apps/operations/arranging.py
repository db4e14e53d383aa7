"""Join, reorder and separate the files of matches. Whatever is stored by part goes where its part goes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Greatest, Least

from apps.accounts.models import Invitation
from apps.annotations.consensus import note_decision
from apps.annotations.labelling import close_to_fans, cut_into_stretches, labelling_of
from apps.annotations.models import Decision, Event, Labelling, Mark, ReviewClip
from apps.detection.models import PredictedMoment
from apps.detection.services import forget_model_predictions
from apps.highlights.clips import keep_clips_on_their_footage, pieces_by_reel
from apps.highlights.models import Reel
from apps.jobs.models import Job, Status
from apps.matches import periods, services
from apps.matches.files import recording_of
from apps.matches.models import DETAILS, Match, Part, Period, Upload
from apps.training.datasets import carry_side
from apps.training.models import DatasetMatch
from sadc_platform.engine.clock import MOST_PERIODS
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.admission import TooLongError
from sadc_platform.engine.part_order import guess_order
from sadc_platform.locks import take_turn

MOST_PARTS = 50


class NotReadyError(BadInputError):
    """One of the matches is still being analysed, so the same request will work shortly."""


def join_matches(match: Match, others: Sequence[Match]) -> bool:
    """Make other matches' files parts of this one, in a guessed order. Return whether any clock could be kept."""
    others = [other for other in dict.fromkeys(others) if other != match]
    if not others or any(other.team_id != match.team_id for other in others):
        raise BadInputError("Choose another match of the same team to join to this one.")
    firsts = [each.parts.all()[0] for each in (match, *others)]
    order = guess_order([part.file_name for part in firsts], [recording_of(part).created for part in firsts])
    with transaction.atomic():
        matches = _locked([match, *others])
        parts = [part for at in order for part in matches[at].parts.all()]
        if len(parts) > MOST_PARTS:
            raise BadInputError(f"A match can have {MOST_PARTS} files at most.")
        if sum(part.duration for part in parts) > settings.MAX_MATCH_SECONDS + len(parts):
            raise TooLongError.over(settings.MAX_MATCH_SECONDS)
        return _rearrange(matches, {matches[0]: parts}, then=lambda: _absorb(matches[0], matches[1:]))


@transaction.atomic
def reorder_parts(match: Match, order: Sequence[UUID]) -> bool:
    [match] = _locked([match])
    parts = {part.id: part for part in match.parts.all()}
    if sorted(order) != sorted(parts):
        raise BadInputError("The match's files have changed since this page was drawn. Look at them again.")
    return _rearrange([match], {match: [parts[each] for each in order]})


@transaction.atomic
def separate_part(part: Part) -> tuple[Match, bool]:
    """Make a part a match of its own, with its marks and events. Return that, and whether any clock could be kept."""
    [match] = _locked([part.match])
    kept = [each for each in match.parts.all() if each != part]
    if not kept or len(kept) == len(match.parts.all()):
        raise BadInputError("This file is a match by itself already.")
    details = {name: getattr(match, name) for name in DETAILS} | {"title": PurePath(part.file_name).stem[:200]}
    new = services.match_for_analysed_part(match, part, details)
    carry_side([match], new)
    return new, _rearrange([match], {match: kept, new: [part]})


def _locked(matches: Sequence[Match]) -> list[Match]:
    take_turn(matches[0].team_id)
    rows = Match.objects.select_related("job", "team").prefetch_related("parts", "periods")
    found = rows.in_bulk([match.id for match in matches])
    if len(found) < len(matches):
        raise BadInputError("One of the matches has been deleted or joined to another.")
    if waiting := next((match for match in found.values() if match.job.status != Status.DONE), None):
        error = NotReadyError if waiting.job.is_unfinished else BadInputError
        raise error(f"“{waiting.title}” has not been analysed yet.")
    return [found[match.id] for match in matches]


def _rearrange(
    before: Sequence[Match], after: Mapping[Match, Sequence[Part]], *, then: Callable[[], None] = lambda: None
) -> bool:
    old_periods = [(period, _length(period, match)) for match in before for period in match.periods.all()]
    had_clock = any(match.half_minutes for match in before)
    # A file with no clock may be a warm-up or the rest of a half. Either guess would put minutes or moments wrong.
    half_minutes = before[0].half_minutes if all(match.half_minutes for match in before) else None
    clips = pieces_by_reel(before)
    is_labelled = Labelling.objects.filter(match__in=before).exists()
    _keep_edges_off_new_neighbours([list(match.parts.all()) for match in before], list(after.values()))
    for match, parts in after.items():
        for position, part in enumerate(parts):
            Part.objects.filter(id=part.id).update(match=match, position=position)
        Event.objects.filter(part__in=parts).update(match=match)
    then()
    kept_periods = 0
    for match in Match.objects.filter(id__in=[each.id for each in after]).prefetch_related("parts"):
        services.record_layout(match)
        kept_periods += _restore_periods(match, old_periods, half_minutes)
        if is_labelled:
            labelling_of(match)
            cut_into_stretches(match)
            note_decision(match)
        forget_model_predictions(match)
        services.request_refresh(match)
    keep_clips_on_their_footage(clips)
    return not had_clock or kept_periods == len(old_periods)


def _length(period: Period, match: Match) -> float:
    start, end = periods.span_of(period, match.part_starts())
    return end - start


def _restore_periods(match: Match, old: Sequence[tuple[Period, float]], half_minutes: int | None) -> int:
    """Keep the clock if every period that touches the match is still in one piece. Return how many were kept."""
    starts = match.part_starts()
    touching = [
        (period, length) for period, length in old if {period.start_part_id, period.end_part_id} & starts.keys()
    ]
    spans = sorted(
        periods.span_of(period, starts)
        for period, length in touching
        if {period.start_part_id, period.end_part_id} <= starts.keys() and abs(_length(period, match) - length) < 0.01
    )
    if half_minutes and 0 < len(spans) == len(touching) <= MOST_PERIODS:
        periods.store_periods(match, spans, half_minutes)
        return len(spans)
    periods.clear_periods(match)
    return 0


def _keep_edges_off_new_neighbours(before: Sequence[Sequence[Part]], after: Sequence[Sequence[Part]]) -> None:
    """A mark that reaches over a join would reach into other footage once that join is gone."""
    joins = {pair for parts in after for pair in pairwise(parts)}
    for earlier, later in (pair for parts in before for pair in pairwise(parts) if pair not in joins):
        for rows, path in (
            (Mark, "part"),
            (Event, "part"),
            (ReviewClip, "part"),
            (PredictedMoment, "prediction__part"),
        ):
            rows.objects.filter(**{path: earlier}).update(end=Least("end", earlier.duration))
            rows.objects.filter(**{path: later}).update(start=Greatest("start", 0.0))


def _absorb(match: Match, others: Sequence[Match]) -> None:
    """Hand on what still points at the emptied matches, and delete them."""
    carry_side([match, *others], match)
    # Joining must show fans nothing that was closed to them.
    if Labelling.objects.filter(match__in=[match, *others], is_open=True).count() <= len(others):
        close_to_fans(match)
    for rows in (Decision, Reel, Upload):
        rows.objects.filter(match__in=others).update(match=match)
    Invitation.objects.filter(match_id__in=[other.id for other in others]).update(match_id=match.id)
    DatasetMatch.objects.filter(match__in=others).update(match=match)
    services.fill_in_details(match, others)
    jobs = [job for other in others for job in (other.job_id, other.refresh_job_id) if job]
    Job.objects.filter(inference__match__in=others).delete()
    Match.objects.filter(id__in=[other.id for other in others]).delete()
    Job.objects.filter(id__in=jobs).delete()
