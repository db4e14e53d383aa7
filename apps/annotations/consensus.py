"""Keep a match's events in step with its marks."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.annotations.coverage import stretch_spans
from apps.annotations.models import Event, Labelling, Standing
from apps.annotations.occurrences import MOST_TAGS, placed
from apps.annotations.plain_rows import plain_rows
from apps.annotations.voters import CountedMark, Electorate
from apps.matches.event_types import event_types
from apps.matches.models import Match, MatchQuerySet
from sadc_platform.engine.consensus.inputs import Ruling
from sadc_platform.engine.consensus.vote import Candidate, reach_consensus
from sadc_platform.locks import take_turn


class _Row(NamedTuple):
    """An event's columns. A vote changes few events, and only those are made into models."""

    id: str
    event_type_id: str
    part_id: str
    time: float
    start: float
    end: float
    side: str
    player: str
    tags: list[str]
    note: str
    status: str
    is_disputed: bool
    watchers: int
    mark_ids: list[str]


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
    electorate = Electorate(match)
    stored = {row[0]: _Row._make(row) for row in plain_rows(match.events.order_by(), *_Row._fields)}
    starts, decided = match.part_starts(), {str(event.id): event for event in match.events.decided()}
    consensus = reach_consensus(
        electorate.ballots,
        electorate.voters(),
        duration=match.duration,
        markable_kinds=[str(each.id) for each in event_types(match.team) if each.has_button],
        rulings=[_ruling(event, starts) for event in decided.values()],
        verified=list(stretch_spans(match, is_verified=True).values()),
    )
    rows = _derived(
        match, consensus.candidates, [row for row in stored.values() if row.id not in decided], electorate.marks
    )
    changed = [Event(match=match, **row._asdict()) for row in rows.values() if row != stored.get(row.id)]
    changed += _with_new_marks(decided, consensus.candidates)
    for event in changed:
        event.index_for_search()
    standings = electorate.standings(consensus.tallies)

    with transaction.atomic():
        take_turn(match.team_id)
        # Another vote, or an analyst's decision, may have changed the events since they were read.
        untouched = Labelling.objects.filter(match=match, agreed_revision=labelling.agreed_revision)
        summary = {"alpha": consensus.alpha, "alpha_by_type": consensus.alpha_by_kind, "agreed_at": timezone.now()}
        if untouched.update(agreed_revision=labelling.revision, **summary):
            gone = [*stored.keys() - rows.keys() - decided.keys(), *stored.keys() & {str(each.id) for each in changed}]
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


def _derived(
    match: Match, candidates: Sequence[Candidate], earlier: Sequence[_Row], marks: Mapping[str, CountedMark]
) -> dict[str, _Row]:
    """Return the undecided events as they should be. Each keeps its id for as long as it keeps any of its marks."""
    earlier_ids = {mark: row.id for row in earlier for mark in row.mark_ids}
    part_ids = {part.id: str(part.id) for part in match.parts.all()}
    statuses = {True: Event.Status.AGREED.value, False: Event.Status.OUTVOTED.value}
    rows: dict[str, _Row] = {}
    for each in candidates:
        if not each.ruling:
            mark_ids = [ballot.id for ballot in each.ballots]
            kept_id = next((kept for at in mark_ids if (kept := earlier_ids.get(at)) and kept not in rows), None)
            part, time, start, end = placed(match, each.time, each.start, each.end)
            row = _Row(
                kept_id or str(uuid4()),
                *(each.kind, part_ids[part.id], time, start, end),
                *_described([marks[at] for at in mark_ids]),
                *(statuses[each.is_agreed], each.is_disputed, each.watchers, sorted(mark_ids)),
            )
            rows[row.id] = row
    return rows


def _with_new_marks(decided: Mapping[str, Event], candidates: Sequence[Candidate]) -> list[Event]:
    """Bring up to date what the vote says about decided events, and return those that changed."""
    ruled = defaultdict(list)
    for candidate in candidates:
        if candidate.ruling:
            ruled[candidate.ruling.id].append(candidate)
    changed = []
    for name, event in decided.items():
        mark_ids = sorted(ballot.id for each in ruled[name] for ballot in each.ballots)
        watchers = ruled[name][-1].watchers if ruled[name] else event.watchers
        now = mark_ids, watchers, any(each.is_disputed for each in ruled[name])
        if now != (event.mark_ids, event.watchers, event.is_disputed):
            event.mark_ids, event.watchers, event.is_disputed = now
            changed.append(event)
    return changed


def _described(marks: Sequence[CountedMark]) -> tuple[str, str, list[str], str]:
    """Take each detail from a trusted mark if one has it, or else as most people gave it. Tags add up."""
    marks = [mark for mark in marks if mark.side or mark.player or mark.tags or mark.note] or marks[:1]
    if len(marks) == 1:
        return marks[0].side, marks[0].player, marks[0].tags, marks[0].note

    def commonest(name: str) -> str:
        given = [mark for mark in marks if getattr(mark, name)]
        counts = Counter(getattr(mark, name) for mark in [mark for mark in given if mark.is_trusted][:1] or given)
        return max(counts, key=counts.__getitem__, default="")

    tags = list(dict.fromkeys(tag for mark in marks for tag in mark.tags))[:MOST_TAGS]
    return commonest("side"), commonest("player"), tags, commonest("note")
