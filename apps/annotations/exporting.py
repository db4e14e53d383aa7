"""Agreed events and predictions as label rows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from django.http import HttpResponse

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_events, refresh_stale
from apps.annotations.coverage import Known, known_time, known_times
from apps.annotations.models import DESCRIPTIONS, TIMES
from apps.annotations.plain_rows import Places, plain_rows
from apps.detection.services import load_detection, moments_in_play
from apps.matches.event_types import event_types
from apps.matches.models import EventType, Match
from apps.matches.streaming import send_bytes
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, ONLY_ROWS_TAG, REVIEW_TAG, Label
from sadc_platform.engine.formats.registry import FORMATS, write_labels
from sadc_platform.engine.spans import without

# The paper's table with nothing but its four columns.
PAPER = "paper"

MATCH_FORMATS = {PAPER: "The paper's CSV (four columns)"} | {name: form.title for name, form in FORMATS.items()}
TEAM_FORMATS = {name: title for name, title in MATCH_FORMATS.items() if name == PAPER or FORMATS[name].names_files}

_WITHOUT_TAGS = (PAPER, "processed")
_ALWAYS_WITH_NO_EVENT_ROWS = (*_WITHOUT_TAGS, "csv", "xlsx", "json")


def format_behind(form: str) -> str:
    return "csv" if form == PAPER else form


def _event_labels(match: Match, file: str, types: Sequence[EventType]) -> Iterator[Label]:
    places, names = Places([match]), {str(each.id): each.name for each in types}
    rows = plain_rows(match.events.agreed(), "part", "event_type", *TIMES, *DESCRIPTIONS)
    for part, kind, time, start, end, side, player, tags, note in rows:
        if name := names.get(kind):
            _, at = places[part]
            yield Label(
                name, at + start, at + end, file, at + time, side=side, player=player, tags=tuple(tags), note=note
            )


def _tagged(label: Label, tag: str) -> Label:
    return replace(label, tags=(*label.tags, tag))


def match_labels(match: Match, form: str) -> list[Label]:
    """Return a match's agreed events, and rows that say which other seconds were watched and held none."""
    refresh_events(match)
    return _labels(match, form, match.file_name, known_time(match), event_types(match.team))


def _labels(match: Match, form: str, file: str, known: Known, types: Sequence[EventType]) -> list[Label]:
    labels = []
    for label in _event_labels(match, file, [each for each in types if each.is_key_moment or form != "processed"]):
        is_reviewed = known.only_reviewed and any(
            start <= label.moment <= end + 0.01 for start, end in known.only_reviewed
        )
        labels.append(_tagged(label, REVIEW_TAG) if is_reviewed else label)

    if form in _ALWAYS_WITH_NO_EVENT_ROWS or not known.is_fully_watched:
        busy = [(label.start, label.end) for label in labels]
        quiet = without(known.watched, busy)
        # Tables round these rows inwards, so a short one may not survive to say that the rest is unknown.
        if not known.is_fully_watched and all(end - start < 2 for start, end in quiet):
            labels = [_tagged(label, ONLY_ROWS_TAG) for label in labels]
        labels += [Label(NO_EVENT, *span, file) for span in quiet]
        labels += [Label(NO_EVENT, *span, file, tags=(REVIEW_TAG,)) for span in without(known.only_reviewed, busy)]
    if form in _WITHOUT_TAGS:
        labels = [label for label in labels if REVIEW_TAG not in label.tags]
    return sorted(labels, key=attrgetter("start", "end", "label"))


def team_labels(team: Team, form: str) -> list[Label]:
    """A file name that several matches share gets each one's id as its folder, which an import understands."""
    refresh_stale(Match.objects.filter(team=team), within_seconds=math.inf)
    matches = list(team.matches.order_by("created_at", "id").select_related("labelling").prefetch_related("parts"))
    uses = Counter(match.file_name.casefold() for match in matches)
    labelled = [match for match in matches if hasattr(match, "labelling")]
    labels, known, types = [], known_times(labelled), event_types(team)
    for match in labelled:
        file = f"{match.id}/{match.file_name}" if uses[match.file_name.casefold()] > 1 else match.file_name
        labels += _labels(match, form, file, known[match.id], types)
    return labels


def prediction_labels(match: Match, detector: str) -> list[Label]:
    detection = moments_in_play(match, load_detection(match, detector))
    least = 0 if detector.startswith("import:") else DEFAULT_MIN_SCORE
    return [
        Label(moment.label, moment.start, moment.end, match.file_name, time=moment.time, score=moment.score)
        for moment in sorted(detection.listed(least), key=lambda moment: moment.time)
    ]


def export(labels: Sequence[Label], form: str, *, kick_offs: Sequence[float] = ()) -> bytes:
    is_partial = any(ONLY_ROWS_TAG in label.tags for label in labels)
    if (
        form in _WITHOUT_TAGS
        and is_partial
        and not any(each.label == NO_EVENT and each.end - each.start >= 2 for each in labels)
    ):
        raise BadInputError(
            "Only the seconds of the events were watched. This table cannot say so, and would pass for a whole match. "
            "Choose SADC CSV, or watch more first."
        )
    if form == PAPER:
        labels = [Label(label.label, label.start, label.end, label.file) for label in labels]
    return write_labels(labels, format_behind(form), kick_offs=kick_offs)


def send_labels(labels: Sequence[Label], name: str, form: str, kick_offs: Sequence[float] = ()) -> HttpResponse:
    written = FORMATS[format_behind(form)]
    return send_bytes(export(labels, form, kick_offs=kick_offs), written.media_type, name + written.suffix)


def send_match_labels(match: Match, form: str, detector: str, kick_offs: Sequence[float]) -> HttpResponse:
    """Send a detector's moments, or with none named the agreed events."""
    if detector:
        return send_labels(prediction_labels(match, detector), f"{match.title} predictions", form, kick_offs)
    return send_labels(match_labels(match, form), f"{match.title} labels", form, kick_offs)
