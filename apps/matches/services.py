import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.forms import DateInput, ModelForm

from apps.accounts.models import Team, User
from apps.forms import valid
from apps.jobs.models import Job, JobKind, Queue, WebhookEvent
from apps.jobs.services import enqueue, record_as_done
from apps.jobs.spare_files import discard_file
from apps.jobs.webhooks import announce
from apps.matches import playback
from apps.matches.files import tracks_of
from apps.matches.models import DETAILS, FeatureFile, Match, Part
from apps.matches.periods import clear_periods
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.frames import FEATURE_VERSION
from sadc_platform.engine.media.probe import Recording
from sadc_platform.locks import take_turn

ANALYSE = JobKind("analyse", Queue.ANALYSIS, time_limit_seconds=2 * 3600)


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
    take_turn(team.id)
    match = Match(team=team, created_by=created_by)
    _apply_details(match, details, file_name=part.file_name)
    match.job = enqueue(ANALYSE, team, match.id)
    match.save()
    part.match, part.track, part.has_picture = match, recording.sound.track, recording.picture is not None
    playback.play_original_if_possible(part, recording)
    part.save()
    return match


def match_for_analysed_part(source: Match, part: Part, details: Mapping[str, Any]) -> Match:
    """Make an empty match for a part that is about to leave another, with nothing left to analyse."""
    match = Match(team=source.team, created_by=source.created_by, is_generated=source.is_generated)
    _apply_details(match, details, file_name=part.file_name)
    match.job = record_as_done(ANALYSE, source.team, match.id)
    match.save()
    return match


def fill_in_details(match: Match, others: Sequence[Match]) -> None:
    """Keep what was typed about matches that are being joined to this one, where this one says nothing."""
    match = Match.objects.get(id=match.id)
    matches, stems = (match, *others), [PurePath(part.file_name).stem[:200] for part in match.parts.all()]
    details = {name: next(filter(None, (getattr(each, name) for each in matches)), "") for name in DETAILS}
    typed = [each.title for each in matches if each.title not in stems]
    # "Final 1st half" and "Final 2nd half" make "Final".
    columns = zip(*(re.split(r"[\s_]+", stem) for stem in stems), strict=False)
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)]
    details["title"] = typed[0] if typed else re.sub(r"(?i)(^|\W+)(half|part)?\W*$", "", " ".join(shared))
    update_details(match, details)


def choose_track(part: Part, track: int) -> None:
    """Analyse another of a file's sound tracks, and switch to it when that is done. Marks keep their places."""
    if not part.match.job.is_done:
        raise BadInputError("The match has not been analysed yet.")
    if not any(each.number == track and each.is_decodable for each in tracks_of(part)):
        raise BadInputError("The file has no such audio track, or it cannot be decoded.")
    with transaction.atomic():
        take_turn(part.match.team_id)
        part.refresh_from_db()
        Part.objects.filter(id=part.id).update(wanted_track=None if track == part.track else track)
        request_refresh(part.match)


def request_refresh(match: Match) -> None:
    """Find the moments again. Any earlier request is dropped, because it would publish for the match as it was."""
    Job.objects.filter(refreshed_match=match).delete()
    match.refresh_job = enqueue(ANALYSE, match.team, match.id)
    match.save(update_fields=["refresh_job"])


def record_features(part: Part, recording: Recording, new_file: str, *, duration: float, ends_early: bool) -> None:
    part.refresh_from_db()
    if part.track != recording.sound.track:
        playback.discard_copies(part)
        playback.play_original_if_possible(part, recording)
    part.track, part.wanted_track, part.duration, part.ends_early = recording.sound.track, None, duration, ends_early
    if new_file:
        FeatureFile.objects.create(part=part, track=part.track, version=FEATURE_VERSION, file=new_file)
    playback.request_copy_if_needed(part)
    part.save()


def record_layout(match: Match) -> None:
    match.duration = match.timeline().duration
    match.save(update_fields=["duration"])


def record_analysis(match: Match, *, thumbnail: str) -> None:
    discard_file(match.thumbnail.name)
    match.thumbnail = thumbnail
    match.save(update_fields=["thumbnail"])
    record_layout(match)
    if not match.half_minutes:
        clear_periods(match)
    announce(match.team, WebhookEvent.MATCH_ANALYSED, match=match.id)
