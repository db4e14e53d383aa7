"""Keep a match's events in step with its marks."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.annotations.coverage import stretch_spans
from apps.annotations.models import DESCRIPTIONS, TIMES, Event, Labelling, Standing
from apps.annotations.occurrences import MOST_TAGS, place
from apps.annotations.voters import Electorate
from apps.matches.event_types import event_types
from apps.matches.models import Match, MatchQuerySet
from sadc_platform.engine.consensus.inputs import Ruling
from sadc_platform.engine.consensus.vote import Candidate, reach_consensus
from sadc_platform.locks import take_turn

_DERIVED = ("event_type_id", "part_id", "status", "is_disputed", "watchers", "mark_ids", *TIMES, *DESCRIPTIONS)


def refresh_stale(matches: MatchQuerySet, *, within_seconds: float, older_than: timedelta = timedelta()) -> None:
    """Bring matches up to date, longest waiting first, until the time is used up."""
    deadline = time.monotonic() + within_seconds
    stale = matches.filter(
        labelling__revision__gt=F("labelling__agreed_revision"), labelling__agreed_at__lte=timezone.now() - older_than
    )
    for match in stale.order_by("labelling__agreed_at").prefetch_related("parts").iterator(20):
        refresh_events(match)
        if time.monotonic() > deadline:
            return


def refresh_events(match: Match) -> None:
    """Take the vote again if anything has changed. The database is locked only to write what differs."""
    labelling = Labelling.objects.filter(match=match, revision__gt=F("agreed_revision")).first()
    if labelling is None:
        return
    starts, electorate = match.part_starts(), Electorate(match)
    stored = list(match.events.order_by())
    consensus = reach_consensus(
        electorate.ballots,
        electorate.voters(),
        duration=match.duration,
        markable_kinds=[str(each.id) for each in event_types(match.team) if each.has_button],
        rulings=[_ruling(event, starts) for event in stored if event.is_decided],
        verified=list(stretch_spans(match, is_verified=True).values()),
    )
    before = {event.id: [getattr(event, name) for name in _DERIVED] for event in stored}
    events = _events(match, consensus.candidates, stored, electorate.marks)
    changed = [event for event in events if before.get(event.id) != [getattr(event, name) for name in _DERIVED]]
    for event in changed:
        event.index_for_search()
    standings = electorate.standings(consensus.tallies)

    with transaction.atomic():
        take_turn(match.team_id)
        # Another vote, or an analyst's decision, may have changed the events since they were read.
        untouched = Labelling.objects.filter(match=match, agreed_revision=labelling.agreed_revision)
        summary = {"alpha": consensus.alpha, "alpha_by_type": consensus.alpha_by_kind, "agreed_at": timezone.now()}
        if untouched.update(agreed_revision=labelling.revision, **summary):
            gone = [*before.keys() - {event.id for event in events}, *(event.id for event in changed)]
            for first in range(0, len(gone), 500):
                Event.objects.filter(id__in=gone[first : first + 500]).delete()
            Event.objects.bulk_create(changed)
            match.standings.all().delete()
            Standing.objects.bulk_create(standings)


def note_decision(match: Match) -> None:
    """Ask for a new vote, and make any that is under way discard its result."""
    Labelling.objects.filter(match=match).update(agreed_revision=F("revision") + 1, revision=F("revision") + 2)


def _ruling(event: Event, starts: Mapping[UUID, float]) -> Ruling:
    is_accepted, at = event.status == Event.Status.ACCEPTED, starts[event.part_id] + event.time
    return Ruling(str(event.id), is_accepted, str(event.event_type_id), at, frozenset(event.ruled_mark_ids))


def _events(
    match: Match, candidates: Sequence[Candidate], stored: list[Event], marks: Mapping[str, Any]
) -> list[Event]:
    """Return the events as they should be. Each keeps its id for as long as it keeps any of its marks."""
    decided = {str(event.id): event for event in stored if event.is_decided}
    earlier_ids = {mark: event.id for event in stored if not event.is_decided for mark in event.mark_ids}
    for event in decided.values():
        event.mark_ids, event.is_disputed = [], False
    derived: dict[UUID, Event] = {}
    for candidate in candidates:
        mark_ids = [ballot.id for ballot in candidate.ballots]
        if candidate.ruling:
            event = decided[candidate.ruling.id]
        else:
            event = Event(match=match, event_type_id=UUID(candidate.kind), **_described([marks[at] for at in mark_ids]))
            event.id = next(
                (kept for at in mark_ids if (kept := earlier_ids.get(at)) and kept not in derived), event.id
            )
            event.status = Event.Status.AGREED if candidate.is_agreed else Event.Status.OUTVOTED
            place(event, match, candidate.time, candidate.start, candidate.end)
            derived[event.id] = event
        event.mark_ids, event.watchers = sorted([*event.mark_ids, *mark_ids]), candidate.watchers
        event.is_disputed |= candidate.is_disputed
    return [*decided.values(), *derived.values()]


def _described(marks: Sequence[Any]) -> dict[str, Any]:
    """Take each detail from a trusted mark if one has it, or else as most people gave it. Tags add up."""

    if len(marks) == 1:
        return {name: getattr(marks[0], name) for name in DESCRIPTIONS}

    def commonest(name: str) -> str:
        given = [mark for mark in marks if getattr(mark, name)]
        counts = Counter(getattr(mark, name) for mark in [mark for mark in given if mark.is_trusted][:1] or given)
        return max(counts, key=counts.__getitem__, default="")

    tags = list(dict.fromkeys(tag for mark in marks for tag in mark.tags))[:MOST_TAGS]
    return {name: tags if name == "tags" else commonest(name) for name in DESCRIPTIONS}
