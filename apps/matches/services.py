from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.forms import DateInput, ModelForm

from apps.accounts.models import Team, User
from apps.forms import valid
from apps.jobs.models import JobKind, Queue
from apps.jobs.services import enqueue
from apps.matches.models import DETAILS, FeatureFile, Match, Part, Period
from sadc_platform.engine.features.frames import FEATURE_VERSION
from sadc_platform.engine.media.playback import playable_type
from sadc_platform.engine.media.probe import Recording

ANALYSE = JobKind("analyse", Queue.ANALYSIS, time_limit_seconds=2 * 3600)
CONVERT = JobKind("convert", Queue.CONVERSION, time_limit_seconds=24 * 3600)


class DetailsForm(ModelForm[Match]):
    class Meta:
        model = Match
        fields = DETAILS
        widgets = {"date": DateInput({"type": "date"}, format="%Y-%m-%d")}


def check_details(details: Mapping[str, Any]) -> dict[str, Any]:
    """Return the details as they are stored, or raise `BadInputError` naming the one that is wrong."""
    return valid(DetailsForm(dict(details)))


def update_details(match: Match, details: Mapping[str, Any]) -> None:
    _apply_details(match, details, file_name=match.parts.all()[0].file_name)
    match.save(update_fields=[*DETAILS, "search_text"])


def _apply_details(match: Match, details: Mapping[str, Any], *, file_name: str) -> None:
    for name, value in check_details(details).items():
        setattr(match, name, value)
    if not match.title:
        match.title = (match.sides if match.home and match.away else PurePath(file_name).stem)[:200]
    match.search_text = " ".join([*(str(getattr(match, name) or "") for name in DETAILS), file_name]).casefold()


@transaction.atomic
def create_match(
    team: Team, part: Part, recording: Recording, details: Mapping[str, Any], *, created_by: User | None = None
) -> Match:
    """Make a match of a stored file, and queue its analysis."""
    match = Match(team=team, created_by=created_by)
    _apply_details(match, details, file_name=part.file_name)
    match.job = enqueue(ANALYSE, team, match.id)
    match.save()
    part.match, part.track, part.has_picture = match, recording.sound.track, recording.picture is not None
    if media_type := playable_type(recording):
        part.playback, part.playback_type = part.original.name, media_type
    part.save()
    return match


def record_features(part: Part, name: str, *, duration: float, ends_early: bool) -> None:
    FeatureFile.objects.create(part=part, track=part.track, version=FEATURE_VERSION, file=name)
    part.duration, part.ends_early = duration, ends_early
    if not part.playback:
        part.playback_job = enqueue(CONVERT, part.match.team, part.id)
    part.save(update_fields=["duration", "ends_early", "playback_job"])


def record_analysis(match: Match, *, thumbnail: str) -> None:
    match.duration, match.thumbnail = match.timeline().duration, thumbnail
    match.save(update_fields=["duration", "thumbnail"])
    set_kick_offs(match, [0])


def record_playback_copy(part: Part, name: str) -> None:
    Part.objects.filter(id=part.id).update(playback=name, playback_type="video/mp4")


def kick_offs(match: Match) -> list[float]:
    starts = match.part_starts()
    return [starts[period.start_part_id] + period.start_seconds for period in match.periods.all()]


def set_kick_offs(match: Match, times: Sequence[float]) -> None:
    """Replace the match's periods. Each runs to the next one's kick-off."""
    match.periods.all().delete()
    for number, (start, end) in enumerate(pairwise([*times, match.duration]), 1):
        (start_part, start_offset), (end_part, end_offset) = match.locate(start), match.locate(end)
        Period.objects.create(
            match=match,
            number=number,
            start_part=start_part,
            start_seconds=start - start_offset,
            end_part=end_part,
            end_seconds=end - end_offset,
        )
