"""Who has a vote in a match, and what they said."""

from collections import Counter
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from django.db.models import Sum

from apps.annotations.coverage import Viewing, viewings_in
from apps.annotations.models import LabelImport, Source, Standing
from apps.annotations.occurrences import live_marks
from apps.annotations.plain_rows import Places, plain_rows
from apps.matches.models import Match
from sadc_platform.engine.consensus.inputs import Ballot, Tally, Voter
from sadc_platform.engine.formats.labels import ANNOTATOR_TAG
from sadc_platform.engine.spans import seconds_in

TALLY_SUMS = {f"all_{field.name}": Sum(field.name) for field in fields(Tally)}


class CountedMark(NamedTuple):
    id: str
    user_id: str | None
    label_import_id: str | None
    is_trusted: bool
    source: str
    event_type_id: str
    part_id: str
    is_rough: bool
    time: float
    start: float
    end: float
    side: str
    player: str
    tags: list[str]
    note: str


class _Origin(NamedTuple):
    """What someone did as a fan stays a fan's work if they become an analyst, and each file speaks for itself."""

    user_id: str | None
    label_import_id: str | None
    is_trusted: bool
    annotator: str = ""

    @classmethod
    def of(cls, row: Any) -> "_Origin":
        if not row.label_import_id:
            return cls(row.user_id, None, row.is_trusted)
        annotator = next((tag for tag in getattr(row, "tags", ()) if tag.startswith(ANNOTATOR_TAG)), "")
        return cls(row.user_id, row.label_import_id, row.is_trusted, annotator)


class Electorate:
    def __init__(self, match: Match) -> None:
        self._match, places = match, Places([match])
        rows = plain_rows(live_marks(match), *CountedMark._fields)
        self.marks = {mark.id: mark for mark in map(CountedMark._make, rows)}
        origins = {name: _Origin.of(mark) for name, mark in self.marks.items()}
        self._mark_counts = Counter(origins.values())
        self._viewings: dict[_Origin, Viewing] = viewings_in([match], _Origin.of)[match.id]
        self._names = {origin: str(number) for number, origin in enumerate(self._in_rank_order())}
        self.ballots, names, review = [], self._names, Source.REVIEW.value
        for name, mark in self.marks.items():
            (_, offset), voter = places[mark.part_id], names[origins[name]]
            times = offset + mark.time, offset + mark.start, offset + mark.end
            self.ballots.append(Ballot(name, voter, mark.event_type_id, *times, mark.is_rough, mark.source == review))

    def _in_rank_order(self) -> list[_Origin]:
        """Older files, newer files, then people: among trusted voters the later one's times and details win."""
        split_files = {origin._replace(annotator="") for origin in self._mark_counts if origin.annotator}
        origins = self._mark_counts.keys() | (self._viewings.keys() - split_files)
        files = LabelImport.objects.filter(id__in=[each.label_import_id for each in origins if each.label_import_id])
        age = {file: number for number, (file,) in enumerate(plain_rows(files.order_by("created_at", "id"), "id"))}
        return sorted(origins, key=lambda origin: (age.get(origin.label_import_id, len(age)), str(origin)))

    def _seen(self, origin: _Origin) -> Viewing:
        return self._viewings.get(origin._replace(annotator=""), Viewing())

    def voters(self) -> list[Voter]:
        elsewhere = Standing.objects.filter(match__team=self._match.team_id).exclude(match=self._match)
        totals = elsewhere.values_list("user", "is_trusted").annotate(**TALLY_SUMS)
        records = {_Origin(str(user_id), None, is_trusted): Tally(*sums) for user_id, is_trusted, *sums in totals}
        return [
            Voter(name, tuple(self._seen(origin).seen), origin.is_trusted, records.get(origin, Tally()))
            for origin, name in self._names.items()
        ]

    def standings(self, tallies: dict[str, Tally]) -> list[Standing]:
        return [
            Standing(
                match=self._match,
                user_id=origin.user_id,
                is_trusted=origin.is_trusted,
                watched_seconds=seconds_in(self._seen(origin).seen),
                marks=self._mark_counts[origin],
                **asdict(tallies[name]),
            )
            for origin, name in self._names.items()
            if origin.user_id
        ]
