"""What has been watched. A second that nobody watched is unknown, which is not the same as "no event"."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q

from apps.accounts.models import User
from apps.annotations.models import Coverage, Source, Stretch
from apps.annotations.plain_rows import Places, plain_rows
from apps.matches.models import Match, Part
from sadc_platform.engine.spans import Span, merged, seconds_in, within, without

# Rows of an import count only once the whole of it is in.
COUNTS = Q(label_import=None) | Q(label_import__is_applied=True)

# Browsers report the playhead a few times a second, so unbroken watching arrives with slivers missing.
_SLIVER_SECONDS = 0.5


@dataclass
class Viewing:
    watched: list[Span] = field(default_factory=list)
    reviewed: list[Span] = field(default_factory=list)
    is_trusted: bool = False

    @property
    def seen(self) -> list[Span]:
        return merged([*self.watched, *self.reviewed])


@dataclass(frozen=True)
class Known:
    """A match's labelled time. Quick review picks its seconds, so they are kept apart from those watched in full."""

    watched: list[Span]
    only_reviewed: list[Span]
    duration: float

    @property
    def is_fully_watched(self) -> bool:
        return seconds_in(self.watched) >= self.duration - 1

    @property
    def percent_watched(self) -> int:
        return 100 if self.is_fully_watched else min(round(100 * seconds_in(self.watched) / self.duration), 99)

    @property
    def reviewed_seconds(self) -> float:
        return seconds_in(self.only_reviewed)


def by_part(match: Match, spans: Iterable[Span]) -> Iterator[tuple[Part, list[Span]]]:
    spans, starts = merged(spans), match.part_starts()
    for part in match.parts.all():
        offset = starts[part.id]
        if inside := within(spans, offset, offset + part.duration):
            yield part, [(round(start - offset, 3), round(end - offset, 3)) for start, end in inside]


def add_coverage(match: Match, user: User, spans: Iterable[Span], *, source: Source, is_trusted: bool) -> bool:
    """Add to what someone has watched, inside the caller's transaction. Return whether any of it was new."""
    has_grown = False
    for part, inside in by_part(match, spans):
        row, _ = Coverage.objects.get_or_create(part=part, user=user, source=source, is_trusted=is_trusted)
        if (grown := merged([*row.spans, *inside], bridge=_SLIVER_SECONDS)) != merged(row.spans):
            row.spans, has_grown = grown, True
            row.save(update_fields=["spans"])
    return has_grown


class _Covered(NamedTuple):
    part_id: str
    user_id: str | None
    label_import_id: str | None
    source: str
    is_trusted: bool
    spans: list[list[float]]


def viewings(match: Match) -> dict[str | None, Viewing]:
    """Return what each person has watched, by their id and in match time. Imported files are together under None."""
    return viewings_in([match])[match.id]


def viewings_in(
    matches: Sequence[Match], key: Callable[[_Covered], Any] = attrgetter("user_id"), **only: object
) -> dict[UUID, dict[Any, Viewing]]:
    found = {match.id: defaultdict[Any, Viewing](Viewing) for match in matches}
    places, review = Places(matches), Source.REVIEW.value
    rows = Coverage.objects.filter(COUNTS, part__in=places.parts, **only)
    for row in map(_Covered._make, plain_rows(rows, *_Covered._fields)):
        match_id, offset = places[row.part_id]
        viewing = found[match_id][key(row)]
        spans = viewing.reviewed if row.source == review else viewing.watched
        spans[:] = merged([*spans, *[(start + offset, end + offset) for start, end in row.spans]])
        viewing.is_trusted |= row.is_trusted
    return {match_id: dict(everyone) for match_id, everyone in found.items()}


def viewing_of(match: Match, user: User) -> Viewing:
    return viewings_in([match], user=user)[match.id].get(str(user.id), Viewing())


def stretch_spans(match: Match, **only: object) -> dict[Stretch, Span]:
    starts = match.part_starts()
    stretches = Stretch.objects.filter(part__in=list(starts), **only)
    return {each: (starts[each.part_id] + each.start, starts[each.part_id] + each.end) for each in stretches}


def known_time(match: Match) -> Known:
    return known_times([match])[match.id]


def known_times(matches: Sequence[Match]) -> dict[UUID, Known]:
    watched_in, reviewed_in = ({match.id: list[Span]() for match in matches} for _ in range(2))
    places, review = Places(matches), Source.REVIEW.value
    covered = plain_rows(Coverage.objects.filter(COUNTS, part__in=places.parts), "part", "source", "spans")
    stretches = Stretch.objects.filter(part__in=places.parts, is_verified=True).order_by()
    verified = [(part, Source.WATCHING, [span]) for part, *span in plain_rows(stretches, "part", "start", "end")]
    for part, source, inside in [*covered, *verified]:
        match_id, offset = places[part]
        spans = (reviewed_in if source == review else watched_in)[match_id]
        spans += [(start + offset, end + offset) for start, end in inside]
    known = {}
    for match in matches:
        watched = merged(watched_in[match.id], bridge=_SLIVER_SECONDS)
        known[match.id] = Known(watched, without(merged(reviewed_in[match.id]), watched), match.duration)
    return known
