"""Agreed events and predictions as label rows."""

from collections.abc import Iterable, Sequence

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.annotations.models import Event
from apps.detection.services import load_detection
from apps.matches.models import Match
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.formats.registry import write_labels
from sadc_platform.engine.spans import merged, without

# The paper's tables always account for every labelled second.
_ALWAYS_WITH_NO_EVENT_ROWS = ("csv", "processed", "xlsx", "json")


def _file_name(match: Match) -> str:
    return match.parts.all()[0].file_name


def event_labels(match: Match, events: Iterable[Event]) -> list[Label]:
    starts, file = match.part_starts(), _file_name(match)
    return [
        Label(
            event.event_type.name,
            starts[event.part_id] + event.start,
            starts[event.part_id] + event.end,
            file,
            time=starts[event.part_id] + event.time,
            side=event.side,
            player=event.player,
            tags=tuple(event.tags),
            note=event.note,
        )
        for event in events
    ]


def match_labels(match: Match, form: str) -> list[Label]:
    """Return a match's agreed events, with `No event` rows for what was watched and held none."""
    refresh_events(match)
    events = match.events.agreed().select_related("event_type")
    labels = event_labels(match, events.filter(event_type__is_key_moment=True) if form == "processed" else events)
    known = known_time(match)
    # A file without such rows is taken to cover its whole match, which must then be true.
    if form in _ALWAYS_WITH_NO_EVENT_ROWS or not known.is_fully_watched:
        quiet = without(merged([*known.watched, *known.only_reviewed]), [(label.start, label.end) for label in labels])
        labels += [Label(NO_EVENT, start, end, _file_name(match)) for start, end in quiet]
    return sorted(labels, key=lambda label: (label.start, label.end))


def team_labels(team: Team, form: str) -> list[Label]:
    matches = team.matches.exclude(labelling=None).order_by("created_at").prefetch_related("parts")
    return [label for match in matches for label in match_labels(match, form)]


def prediction_labels(match: Match, detector: str) -> list[Label]:
    detection = load_detection(match, detector)
    least = 0 if detector.startswith("import:") else DEFAULT_MIN_SCORE
    return [
        Label(moment.label, moment.start, moment.end, _file_name(match), time=moment.time, score=moment.score)
        for moment in sorted(detection.moments, key=lambda moment: moment.time)
        if moment.score >= least
    ]


def export(labels: Sequence[Label], form: str, *, kick_offs: Sequence[float] = (), is_plain: bool = False) -> bytes:
    """Write rows. Plain ones leave out all but the paper's four columns."""
    if is_plain:
        labels = [Label(label.label, label.start, label.end, label.file) for label in labels]
    return write_labels(labels, form, kick_offs=kick_offs)
