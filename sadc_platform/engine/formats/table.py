"""The paper's table, as cells. CSV and xlsx differ only in how they store them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label, LabelFile
from sadc_platform.engine.formats.rows import DETAILS, collect, details_of, make_label
from sadc_platform.engine.formats.table_header import PAPER_TITLES, TITLES, Header, NumberedCells
from sadc_platform.engine.formats.text import quote, split_lines
from sadc_platform.engine.formats.times import parse_time

_TIME_FIELDS = ("start", "end", "time")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_FRACTION = re.compile(r"\d([.,])\d+$")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?", re.IGNORECASE)
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")
# A row of whole minutes that ends this late was more likely typed as m:ss.
_UNLIKELY_SECONDS = 4 * 3600


class HoursOrMinutes(str):
    """The text of a time cell whose own format suggests that a typed m:ss was stored as h:mm."""


class StoredNumber(str):
    """The text of a cell that holds a number, whose point is certainly a decimal point."""


@dataclass(frozen=True)
class Table:
    # Starts from the top at each call. Rows with nothing in them are left out.
    rows: Callable[[], Iterable[NumberedCells]]
    header: Header
    # What "1.234" or "1,234" is trusted to use. The other mark needs proof from another row.
    decimal_mark: str = ""

    def read(self, form: str, noun: str) -> LabelFile:
        return collect(form, ((f"{noun} {number}", cells) for number, cells in self._body()), self._read_row)

    def _body(self) -> Iterator[NumberedCells]:
        # Tables that were pasted together repeat the header.
        return (row for row in self.rows() if row[0] > self.header.number and row[1] != self.header.cells)

    def _read_row(self, cells: Sequence[str], place: str) -> Label:
        if any(cell.strip() for cell in cells[len(self.header.cells) :]):
            raise BadInputError("The row has more cells than the header. Put quotes round a value with a comma.")
        texts = self._name_cells(cells)
        if _TOTAL.fullmatch(texts.get("label", "").strip()) and not texts.get("file", "").strip():
            raise BadInputError("The row looks like a total, not an event. Delete it.")
        times = {field: self._read_time(texts[field]) for field in _TIME_FIELDS if texts.get(field, "").strip()}
        fields: dict[str, object] = {**texts, **times}
        if "start" in times and "end" in times:
            fields["end"] = _read_end(times["start"], times["end"], texts)
        if "tags" in texts:
            fields["tags"] = _split_tags(texts["tags"])
        if "score" in texts and _is_scoreline(texts["score"]):
            del fields["score"]
        return make_label(fields, place)

    def _name_cells(self, cells: Sequence[str]) -> dict[str, str]:
        return {field: cells[index] for field, index in self.header.columns.items() if index < len(cells)}

    def _read_time(self, text: str) -> float:
        if isinstance(text, HoursOrMinutes):
            raise _hours_or_minutes(text)
        doubtful = None if isinstance(text, StoredNumber) else _MAYBE_THOUSANDS.fullmatch(text.strip())
        if doubtful and doubtful[1] != self.decimal_mark and doubtful[1] not in self._proven_decimal_marks:
            whole = doubtful[0].replace(doubtful[1], "")
            raise BadInputError(f"{quote(text)} could be thousands or a fraction. Write {whole} or {doubtful[0]}0.")
        return parse_time(text)

    @cached_property
    def _proven_decimal_marks(self) -> set[str]:
        rows = (self._name_cells(cells) for _, cells in self._body())
        cells = (row.get(field, "") for row in rows for field in _TIME_FIELDS)
        times = (cell.strip() for cell in cells if not isinstance(cell, StoredNumber))
        return {mark[1] for time in times if (mark := _FRACTION.search(time)) and not _MAYBE_THOUSANDS.fullmatch(time)}


def to_cells(labels: Sequence[Label]) -> Iterator[list[object]]:
    """Yield the header and the rows: the paper's four columns, then each detail that some row has."""
    used = {name for label in labels for name in details_of(label)}
    extra = [name for name in DETAILS if name in used]
    yield [TITLES[field] for field in (*PAPER_TITLES, *extra)]
    for label in labels:
        if seconds := whole_seconds(label):
            details = (_join_tags(label.tags) if name == "tags" else getattr(label, name) for name in extra)
            yield [label.label, seconds[0], seconds[-1], label.file, *details]


def whole_seconds(label: Label) -> range:
    """An event takes every second that it touches, and `No event` only those that it fills, so the two never clash."""
    if label.label == NO_EVENT:
        return range(math.ceil(label.start), math.floor(label.end))
    first = math.floor(label.start)
    return range(first, max(math.ceil(label.end), first + 1))


def _read_end(start: float, end: float, texts: dict[str, str]) -> float:
    """A row in whole seconds includes its last second. A row with a fraction is exact."""
    if end < start:
        raise BadInputError(f"The end, {quote(texts['end'])}, is before the start, {quote(texts['start'])}.")
    if end >= _UNLIKELY_SECONDS and _WHOLE_MINUTES.fullmatch(texts["end"].strip()) and start % 60 == 0:
        raise _hours_or_minutes(texts["end"].strip())
    return end + 1 if start.is_integer() and end.is_integer() else end


def _hours_or_minutes(text: str) -> BadInputError:
    typed = text.removesuffix(":00")
    return BadInputError(
        f"{quote(text)} could be hours and minutes, or a typed {typed} that a spreadsheet took for them. "
        "Write the time in seconds, or as m:ss in a cell formatted as text."
    )


def _is_scoreline(text: str) -> bool:
    """In a club's own table, "Score" is more often the state of the match than a model's confidence."""
    return re.fullmatch(r"\d+ ?[-:\u2013] ?\d+", text.strip()) is not None


def _join_tags(tags: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(tags)
    return line.getvalue().removesuffix("\r\n")


def _split_tags(text: str) -> list[str]:
    try:
        return [tag for line in csv.reader(split_lines(text), skipinitialspace=True) for tag in line]
    except csv.Error as error:
        raise BadInputError(f"The tags {quote(text)} cannot be read: {error}.") from error
