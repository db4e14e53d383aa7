"""The labels of matches as they stand now, in the form that training and scoring take."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import Count, prefetch_related_objects

from apps.annotations.consensus import refresh_stale
from apps.annotations.coverage import known_times
from apps.annotations.models import TIMES, Event, EventQuerySet, Mark
from apps.annotations.plain_rows import Places, plain_rows
from apps.matches.models import EventType, Match
from apps.matches.periods import clock_of
from sadc_platform.engine.truth import TrueEvent, Truth


def current_truths(matches: Sequence[Match], *, in_outline: bool = False) -> dict[UUID, Truth]:
    """Make the same number of queries for any number of matches, whose parts should be prefetched. Only play counts.

    An outline gives the same windows much sooner: it has only the key moments, and does not say which are rough.
    """
    prefetch_related_objects(matches, "periods")
    clocks = {match.id: clock_of(match) for match in matches}
    refresh_stale(Match.objects.filter(id__in=[match.id for match in matches]), within_seconds=math.inf)
    by_match, places = {match.id: list[TrueEvent]() for match in matches}, Places(matches)
    # By part, because text is quicker to look up than a UUID.
    targets = {part: (by_match[match_id], offset) for part, (match_id, offset) in places.items()}
    for part, event_type, is_rough, time, start, end in _rows(matches, places.parts, in_outline=in_outline):
        events, offset = targets[part]
        times = round(offset + time, 3), round(offset + start, 3), round(offset + end, 3)
        events.append(TrueEvent(event_type.name, *times, event_type.is_key_moment, is_rough))
    in_order = attrgetter("time", "label", "start", "end", "is_rough")
    return {
        match_id: Truth(
            known.duration,
            tuple(sorted(by_match[match_id], key=in_order)),
            tuple(clocks[match_id].in_play(known.watched)),
            tuple(clocks[match_id].in_play(known.only_reviewed)),
        )
        for match_id, known in known_times(matches).items()
    }


def _rows(matches: Sequence[Match], parts: Sequence[UUID], *, in_outline: bool) -> Iterator[tuple[Any, ...]]:
    """Yield each event's part, type, whether it is rough, and times."""
    wanted = EventType.objects.filter(team__in={match.team_id for match in matches})
    types = {str(each.id): each for each in (wanted.filter(is_key_moment=True) if in_outline else wanted)}
    agreed = _agreed_in(parts).filter(event_type__in=list(types.values()))
    if in_outline:
        for part, kind, time, start, end in plain_rows(agreed, "part", "event_type", *TIMES):
            yield part, types[kind], False, time, start, end
        return
    rough = {mark for (mark,) in plain_rows(Mark.objects.filter(part__in=parts, is_rough=True), "id")}
    for part, kind, time, start, end, mark_ids in plain_rows(agreed, "part", "event_type", *TIMES, "mark_ids"):
        yield part, types[kind], bool(mark_ids) and rough.issuperset(mark_ids), time, start, end


def _agreed_in(parts: Sequence[UUID]) -> EventQuerySet:
    return Event.objects.agreed().filter(part__in=parts).order_by()


def count_types(parts: Sequence[UUID]) -> list[tuple[str, int]]:
    """Return how many agreed events some parts have under each type's name, commonest first."""
    by_id = dict(_agreed_in(parts).values_list("event_type").annotate(count=Count("*")))
    counts = Counter[str]()
    for each in EventType.objects.filter(id__in=by_id):
        counts[each.name] += by_id[each.id]
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))
