"""The paper's two tables: each window's outcome, and each model's figures by test match."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from sadc_platform.engine.formats.labels import EVENT, NO_EVENT
from sadc_platform.engine.formats.sadc_csv import write_rows
from sadc_platform.engine.metrics.confusion import CELLS, TITLES, cell_numbers
from sadc_platform.engine.reports.sheet import Result

_HEADER = (
    *("Observed event", "Predicted event", "Start time (sec.)", "End time (sec.)", "Prediction outcome", "Class label"),
    *("Score", "File name", "Corrected event"),
)


class WindowRow(NamedTuple):
    start: float
    end: float
    is_event: bool
    is_predicted: bool
    score: float
    # What was observed, after any correction.
    is_event_now: bool

    @property
    def observed(self) -> str:
        return _name(self.is_event)

    @property
    def predicted(self) -> str:
        return _name(self.is_predicted)

    @property
    def corrected(self) -> str:
        return "" if self.is_event_now == self.is_event else _name(self.is_event_now)

    @property
    def last_second(self) -> int:
        return max(math.ceil(self.end) - 1, int(self.start))

    @property
    def outcome(self) -> str:
        return "Match" if self.is_event == self.is_predicted else "No match"

    @property
    def cell(self) -> str:
        return CELLS[int(cell_numbers(self.is_event, self.is_predicted))].upper()


def _name(is_event: bool) -> str:
    return EVENT if is_event else NO_EVENT


def write_window_table(rows: Iterable[tuple[str, WindowRow]]) -> bytes:
    """Write (file name, row) pairs as CSV, with each end included as in the paper."""
    cells = (
        [
            *(row.observed, row.predicted, int(row.start), row.last_second, row.outcome, row.cell),
            row.score,
            file,
            row.corrected,
        ]
        for file, row in rows
    )
    return write_rows(chain([_HEADER], cells))


def write_result_table(results: Iterable[tuple[str, int | None, Result]], matches: Sequence[str]) -> bytes:
    """Write (model, epoch, result) rows as CSV. A row with no epoch is the model as it was kept."""
    cells = (
        [title, epoch, match, *(round(figure, 4) for figure in confusion.figures.values()), *confusion.counts]
        for title, epoch, result in results
        for match, confusion in zip(["All", *matches], [result.confusion, *result.by_match], strict=True)
    )
    return write_rows([["Model", "Epoch", "Test match", *TITLES.values(), *map(str.upper, CELLS)], *cells])
