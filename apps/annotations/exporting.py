"""Agreed events and predictions as label rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.http import HttpResponse

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.annotations.models import Event
from apps.detection.services import load_detection, moments_in_play
from apps.matches.models import Match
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


def _event_label(event: Event, offset: float, file: str) -> Label:
    start, end, time = (offset + at for at in (event.start, event.end, event.time))
    name, tags = event.event_type.name, tuple(event.tags)
    return Label(name, start, end, file, time, side=event.side, player=event.player, tags=tags, note=event.note)


def _tagged(label: Label, tag: str) -> Label:
    return replace(label, tags=(*label.tags, tag))


def match_labels(match: Match, form: str, file: str = "") -> list[Label]:
    """Return a match's agreed events, and rows that say which other seconds were watched and held none."""
    refresh_events(match)
    file, starts, known = file or match.file_name, match.part_starts(), known_time(match)
    events = match.events.agreed().select_related("event_type")
    labels = []
    for event in events.filter(event_type__is_key_moment=True) if form == "processed" else events:
        label = _event_label(event, starts[event.part_id], file)
        is_reviewed = any(start <= label.moment <= end + 0.01 for start, end in known.only_reviewed)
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
    return sorted(labels, key=lambda label: (label.start, label.end))


def team_labels(team: Team, form: str) -> list[Label]:
    """A file name that several matches share gets each one's id as its folder, which an import understands."""
    matches = list(team.matches.order_by("created_at").select_related("labelling").prefetch_related("parts"))
    uses = Counter(match.file_name.casefold() for match in matches)
    labels = []
    for match in filter(lambda match: hasattr(match, "labelling"), matches):
        file = match.file_name
        labels += match_labels(match, form, f"{match.id}/{file}" if uses[file.casefold()] > 1 else file)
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
