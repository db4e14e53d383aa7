"""What a match already has, for telling whether a label file says anything new."""

import math
from collections import defaultdict

from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.annotations.models import Event, Mark, Source
from apps.annotations.occurrences import live_marks
from apps.matches.models import Match
from sadc_platform.engine.formats.labels import EVENT
from sadc_platform.engine.spans import Span, merged, within, without

# Tables hold whole seconds, so a file can reach this far past what it was written from.
_ROUNDING_SECONDS = 1.5


class Present:
    def __init__(self, match: Match) -> None:
        refresh_events(match)
        self._match, self._starts = match, match.part_starts()
        self._events = list(match.events.agreed().select_related("event_type"))
        self._key_moments = merged(
            self._span(event)
            for event in self._events
            if event.event_type.is_key_moment and event.event_type.name != EVENT
        )
        self._by_key: defaultdict[tuple[object, ...], list[Mark | Event]] = defaultdict(list)
        rows: list[Mark | Event] = [*self._events, *live_marks(match).filter(source=Source.IMPORT)]
        for row in rows:
            for key in self._keys(row):
                self._by_key[key].append(row)

    def _span(self, row: Mark | Event) -> Span:
        return self._starts[row.part_id] + row.start, self._starts[row.part_id] + row.end

    def _keys(self, row: Mark | Event) -> tuple[tuple[object, ...], tuple[object, ...]]:
        (start, end), time = self._span(row), self._starts[row.part_id] + row.time
        return (row.event_type_id, math.floor(start), math.ceil(end)), (row.event_type_id, round(time, 1))

    def holds(self, mark: Mark) -> bool:
        """Say whether an agreed event or an earlier import has this type, these whole seconds and these details."""
        by_edges, by_time = self._keys(mark)
        alike = [*self._by_key[by_edges], *(() if mark.is_rough else self._by_key[by_time])]
        return any(
            all(getattr(mark, name) in ("", getattr(row, name)) for name in ("side", "player", "note"))
            and set(mark.tags) <= set(row.tags)
            for row in alike
        )

    def says_more_than(self, mark: Mark) -> bool:
        """Say whether this is a bare `Event` row over a key moment whose type is known."""
        return mark.event_type.name == EVENT and bool(within(self._key_moments, *self._span(mark)))

    def covers(self, watched: list[Span], reviewed: list[Span]) -> bool:
        known = known_time(self._match)
        in_full = [*known.watched, *map(self._span, self._events)]
        gaps = [*without(merged(watched), in_full), *without(merged(reviewed), [*in_full, *known.only_reviewed])]
        is_short = all(end - start < _ROUNDING_SECONDS for start, end in within(gaps, 0, self._match.duration))
        return is_short and bool(known.watched or known.only_reviewed)
