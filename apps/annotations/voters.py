"""Who has a vote in a match, and what they said."""

from collections import Counter
from dataclasses import asdict, fields
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Sum

from apps.annotations.coverage import Viewing, viewings_by
from apps.annotations.models import DESCRIPTIONS, TIMES, LabelImport, Source, Standing
from apps.annotations.occurrences import live_marks
from apps.matches.models import Match
from sadc_platform.engine.consensus.inputs import Ballot, Tally, Voter
from sadc_platform.engine.formats.labels import ANNOTATOR_TAG
from sadc_platform.engine.spans import seconds_in

TALLY_SUMS = {f"all_{field.name}": Sum(field.name) for field in fields(Tally)}

_COLUMNS = ("id", "user_id", "label_import_id", "is_trusted", "source", "event_type_id", "part_id", "is_rough")


class _Origin(NamedTuple):
    """What someone did as a fan stays a fan's work if they become an analyst, and each file speaks for itself."""

    user_id: UUID | None
    label_import_id: UUID | None
    is_trusted: bool
    annotator: str = ""

    @classmethod
    def of(cls, row: Any) -> "_Origin":
        tags = getattr(row, "tags", ()) if row.label_import_id else ()
        annotator = next((tag for tag in tags if tag.startswith(ANNOTATOR_TAG)), "")
        return cls(row.user_id, row.label_import_id, row.is_trusted, annotator)


class Electorate:
    def __init__(self, match: Match) -> None:
        self._match, starts = match, match.part_starts()
        rows = live_marks(match).values_list(*_COLUMNS, *TIMES, *DESCRIPTIONS, named=True)
        self.marks: dict[str, Any] = {str(mark.id): mark for mark in rows}
        origins = {name: _Origin.of(mark) for name, mark in self.marks.items()}
        self._mark_counts = Counter(origins.values())
        self._viewings = viewings_by(match, _Origin.of)
        self._names = {origin: str(number) for number, origin in enumerate(self._in_rank_order())}
        self.ballots = []
        for name, mark in self.marks.items():
            time, start, end = (starts[mark.part_id] + at for at in (mark.time, mark.start, mark.end))
            kind, is_answer = str(mark.event_type_id), mark.source == Source.REVIEW
            self.ballots.append(
                Ballot(name, self._names[origins[name]], kind, time, start, end, mark.is_rough, is_answer)
            )

    def _in_rank_order(self) -> list[_Origin]:
        """Older files, newer files, then people: among trusted voters the later one's times and details win."""
        split_files = {origin._replace(annotator="") for origin in self._mark_counts if origin.annotator}
        origins = self._mark_counts.keys() | (self._viewings.keys() - split_files)
        files = LabelImport.objects.filter(id__in=[each.label_import_id for each in origins if each.label_import_id])
        age = {file: number for number, file in enumerate(files.order_by("created_at").values_list("id", flat=True))}
        return sorted(origins, key=lambda origin: (age.get(origin.label_import_id, len(age)), str(origin)))  # type: ignore[arg-type]

    def _seen(self, origin: _Origin) -> Viewing:
        return self._viewings.get(origin._replace(annotator=""), Viewing())

    def voters(self) -> list[Voter]:
        elsewhere = Standing.objects.filter(match__team=self._match.team_id).exclude(match=self._match)
        totals = elsewhere.values_list("user", "is_trusted").annotate(**TALLY_SUMS)
        records = {_Origin(user_id, None, is_trusted): Tally(*sums) for user_id, is_trusted, *sums in totals}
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
