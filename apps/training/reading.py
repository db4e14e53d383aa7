"""A stored report, read at a threshold, for all of its test matches or for one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from apps.matches.models import Match
from apps.training.labelled import current_truths
from apps.training.models import DatasetMatch, Report, ReportMatch
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.metrics.confusion import CELLS, cell_numbers
from sadc_platform.engine.reports.scoring import SUBJECT, relabelled
from sadc_platform.engine.reports.sheet import Result, Sheet
from sadc_platform.engine.reports.tables import WindowRow, write_window_table
from sadc_platform.engine.reports.verdict import verdict


class Window(NamedTuple):
    row: ReportMatch
    number: int
    cells: WindowRow


def rows_of(report: Report) -> list[ReportMatch]:
    return list(report.rows.select_related("member").defer("member__labels", "member__opening", "timed"))


def sheet_of(rows: Sequence[ReportMatch], observed: Sequence[str] = ()) -> Sheet:
    return Sheet(observed or [row.observed for row in rows], [row.scores for row in rows])


class Reading:
    def __init__(self, report: Report, *, only: UUID | None = None, threshold: float = DEFAULT_MIN_SCORE) -> None:
        self.report, self.threshold, self.all_rows = report, threshold, rows_of(report)
        self.only = next((row for row in self.all_rows if row.id == only), None)
        self.rows = [self.only] if self.only else self.all_rows
        self.sheet = sheet_of(self.rows)

    @cached_property
    def subject(self) -> Result:
        return self.sheet.result(SUBJECT, self.report.title, self.threshold)

    @cached_property
    def baselines(self) -> dict[str, Result]:
        return self.sheet.baselines(without="" if self.report.model_id else excitement.NAME)

    @property
    def verdict(self) -> str:
        """At the model's own threshold, because one chosen by looking at the test would flatter it."""
        return verdict(self.sheet.result(SUBJECT, self.report.title), self.baselines)

    @cached_property
    def by_epoch(self) -> dict[int, Result]:
        return self.sheet.by_epoch(self.threshold)

    @cached_property
    def timed(self) -> dict[str, Any]:
        figures: dict[str, Any] = self.only.timed if self.only else self.report.timed
        return figures

    @cached_property
    def matches(self) -> dict[UUID | None, Match]:
        """The test matches that have not been deleted."""
        ids = [row.member.match_id for row in self.rows if row.member.match_id]
        return {match.id: match for match in Match.objects.filter(id__in=ids).prefetch_related("parts")}

    def unchanged_match(self, member: DatasetMatch) -> Match | None:
        """Return the match if its times still mean what they did in the dataset."""
        match = self.matches.get(member.match_id)
        return match if match and match.layout() == member.layout else None

    @cached_property
    def _sheet_now(self) -> Sheet:
        matches = [self.unchanged_match(row.member) for row in self.rows]
        truths, seconds = current_truths(list(filter(None, matches)), in_outline=True), self.report.window_seconds
        observed = [
            relabelled(row.observed, truths[match.id], seconds) if match else row.observed
            for row, match in zip(self.rows, matches, strict=True)
        ]
        return sheet_of(self.rows, observed)

    @property
    def corrections(self) -> int:
        return int(np.sum(self._sheet_now.is_event != self.sheet.is_event))

    @cached_property
    def corrected(self) -> Result | None:
        """The same scores against the labels as they are now, if any window's has changed."""
        return self._sheet_now.result(SUBJECT, "With corrected labels", self.threshold) if self.corrections else None

    def places_in(self, cell: str = "") -> Sequence[int]:
        """Return the places of the windows in one cell of the matrix, or of all."""
        if not cell:
            return range(len(self.sheet.is_event))
        cells = cell_numbers(self.sheet.is_event, self.subject.scores >= self.threshold)
        places: list[int] = np.flatnonzero(cells == CELLS.index(cell)).tolist()
        return places

    def windows(self, places: Sequence[int]) -> Iterator[Window]:
        sheet, seconds, at = self.sheet, self.report.window_seconds, np.asarray(places, int)
        durations = [row.member.duration for row in self.rows]
        columns = (
            sheet.match_numbers,
            sheet.window_numbers,
            sheet.is_event,
            self.subject.scores,
            self._sheet_now.is_event,
        )
        for match, number, is_event, score, is_event_now in zip(*(each[at].tolist() for each in columns), strict=True):
            start, end = number * seconds, min((number + 1) * seconds, durations[match])
            cells = WindowRow(start, end, is_event, score >= self.threshold, score, is_event_now)
            yield Window(self.rows[match], number, cells)

    def window_table(self, cell: str = "") -> bytes:
        return write_window_table(
            (each.row.member.file_name, each.cells) for each in self.windows(self.places_in(cell))
        )

    def as_data(self, *, with_matches: bool) -> dict[str, Any]:
        """Return every figure, for programs."""
        matches = [
            {"id": str(row.id), "match": row.member.match_id and str(row.member.match_id), "title": row.member.title}
            | each.as_data()
            for row, each in zip(self.rows, self.subject.by_match, strict=True)
        ]
        return {
            "verdict": self.verdict,
            "windows": self.subject.as_data(),
            "corrected": self.corrected.as_data() if with_matches and self.corrected else None,
            "baselines": {name: result.as_data() for name, result in self.baselines.items()},
            "epochs": {str(epoch): result.as_data() for epoch, result in self.by_epoch.items()},
            "matches": matches if with_matches else [],
            "timed": self.timed,
        }
