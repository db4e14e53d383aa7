"""The labels of matches as they stand now, in the form that training and scoring take."""

import math
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import prefetch_related_objects

from apps.annotations.consensus import refresh_stale
from apps.annotations.coverage import known_times
from apps.annotations.models import TIMES, Event, Mark
from apps.matches.models import Match
from apps.matches.periods import clock_of
from sadc_platform.engine.truth import TrueEvent, Truth

_COLUMNS = ("part_id", "event_type__name", "event_type__is_key_moment", "mark_ids", *TIMES)


def current_truths(matches: Sequence[Match]) -> dict[UUID, Truth]:
    """Make the same number of queries for any number of matches, whose parts should be prefetched. Only play counts."""
    prefetch_related_objects(matches, "periods")
    clocks = {match.id: clock_of(match) for match in matches}
    refresh_stale(Match.objects.filter(id__in=[match.id for match in matches]), within_seconds=math.inf)
    places = {part: (match.id, start) for match in matches for part, start in match.part_starts().items()}
    rough = set(map(str, Mark.objects.filter(part__match__in=matches, is_rough=True).values_list("id", flat=True)))
    events = defaultdict(list)
    agreed = Event.objects.agreed().filter(match__in=matches).order_by()
    for part, name, is_key, mark_ids, *times in agreed.values_list(*_COLUMNS):
        match_id, offset = places[part]
        time, start, end = (round(offset + at, 3) for at in times)
        events[match_id].append(
            TrueEvent(name, time, start, end, is_key, bool(mark_ids) and rough.issuperset(mark_ids))
        )
    return {
        match_id: Truth(
            known.duration,
            tuple(sorted(events[match_id], key=lambda event: (event.time, event.label, event.start, event.end))),
            tuple(clocks[match_id].in_play(known.watched)),
            tuple(clocks[match_id].in_play(known.only_reviewed)),
        )
        for match_id, known in known_times(matches).items()
    }
