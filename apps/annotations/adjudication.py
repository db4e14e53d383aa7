"""Analysts' decisions. Each outranks the vote, outlasts it and is logged."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from apps.accounts.models import User
from apps.annotations.consensus import note_decision, refresh_events
from apps.annotations.coverage import stretch_spans
from apps.annotations.labelling import labelling_of
from apps.annotations.models import Decision, Event, Stretch
from apps.annotations.occurrences import OccurrenceForm, as_sent, cleaned, fill
from apps.matches.event_types import event_types
from apps.matches.models import Match
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.timeline import format_time
from sadc_platform.locks import take_turn

_GONE = "The marks behind this event have changed since the page was drawn. Look at it again."


@contextmanager
def _deciding(match: Match, user: User) -> Iterator[list[str]]:
    labelling_of(match)
    log: list[str] = []
    with transaction.atomic():
        take_turn(match.team_id)
        note_decision(match)
        yield log
        Decision.objects.bulk_create(Decision(match=match, user=user, summary=line) for line in log)
    refresh_events(match)


def _named(event: Event, match: Match) -> str:
    return f"{event.event_type.name} at {format_time(match.part_starts()[event.part_id] + event.time)}"


def _settle(event: Event, status: Event.Status) -> None:
    event.status, event.is_disputed, event.ruled_mark_ids = status, False, event.mark_ids
    event.index_for_search()
    event.save()


def accept(match: Match, event_id: UUID, sent: object, *, by: User) -> None:
    """Accept an event as given, which may be an edit of one, or a new one if the id is new."""
    values, types = cleaned(OccurrenceForm, sent), {each.id: each for each in event_types(match.team)}
    with _deciding(match, by) as log:
        event = Event.objects.filter(id=event_id).first()
        if event and event.match_id != match.id:
            raise BadFieldError("id", "This id is taken.")
        was = event and (_named(event, match), as_sent(event, match.part_starts()), event.status)
        event = event or Event(id=event_id, match=match)
        fill(event, values, match, types, (0, match.duration))
        _settle(event, Event.Status.ACCEPTED)
        if not was:
            log.append(f"added {_named(event, match)}")
        elif was[1] != as_sent(event, match.part_starts()):
            log.append(f"edited {was[0]}" + ("" if was[0] == _named(event, match) else f" to {_named(event, match)}"))
        elif was[2] != Event.Status.ACCEPTED:
            log.append(f"accepted {was[0]}")


def reject(match: Match, event_id: UUID, *, by: User) -> None:
    with _deciding(match, by) as log:
        if not (event := match.events.filter(id=event_id).first()):
            raise BadInputError(_GONE)
        if event.status != Event.Status.REJECTED or event.is_disputed:
            log.append(f"rejected {_named(event, match)}")
        _settle(event, Event.Status.REJECTED)


def reopen(match: Match, event_id: UUID, *, by: User) -> None:
    """Take a decision back, and leave the event to the vote."""
    with _deciding(match, by) as log:
        for event in match.events.decided().filter(id=event_id):
            log.append(f"left {_named(event, match)} to the vote")
            event.status = Event.Status.OUTVOTED
            event.save()


def set_verified(match: Match, stretch: Stretch, is_verified: bool, *, by: User) -> None:
    """Vouch that a stretch's agreed events are right and complete. Fans are then measured against them."""
    start, end = stretch_spans(match, id=stretch.id)[stretch]
    with _deciding(match, by) as log:
        if Stretch.objects.filter(id=stretch.id, is_verified=not is_verified).update(is_verified=is_verified):
            log.append(f"{'verified' if is_verified else 'unverified'} {format_time(start)} to {format_time(end)}")
        inside = match.events.filter(part=stretch.part_id, time__gte=stretch.start, time__lte=stretch.end)
        for event in inside.filter(is_disputed=True, status=Event.Status.OUTVOTED) if is_verified else ():
            _settle(event, Event.Status.REJECTED)
        for event in inside.filter(status=Event.Status.AGREED) if is_verified else ():
            _settle(event, Event.Status.ACCEPTED)
