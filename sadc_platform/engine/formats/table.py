"""The paper's table, as cells. CSV and xlsx differ only in how they store them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter, itemgetter

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label, LabelFile
from sadc_platform.engine.formats.rows import ABSENT, DETAILS, collect, make_label, read_span
from sadc_platform.engine.formats.table_header import PAPER_TITLES, TITLES, Header, NumberedCells
from sadc_platform.engine.formats.text import quote, split_lines
from sadc_platform.engine.formats.times import LATEST_SECONDS, parse_time

_TIME_FIELDS = ("start", "end", "time")
_TEXT_FIELDS = tuple(field for field in TITLES if field not in _TIME_FIELDS)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_FRACTION = re.compile(r"\d([.,])\d+$")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?", re.IGNORECASE)
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")
# A row of whole minutes that ends this late was more likely typed as m:ss.
_UNLIKELY_SECONDS = 4 * 3600
_MOST_REMEMBERED = 2**15


class HoursOrMinutes(str):
    """The text of a time cell whose own format suggests that a typed m:ss was stored as h:mm."""


class StoredNumber(str):
    """The text of a cell that holds a number, whose point is certainly a decimal point."""


class Table:
    """`rows` starts from the top at each call, and leaves out rows with nothing in them.

    `decimal_mark` is what "1.234" or "1,234" is trusted to use. The other mark needs proof from another row.
    """

    def __init__(self, rows: Callable[[], Iterable[NumberedCells]], header: Header, decimal_mark: str = "") -> None:
        self._rows, self._header, self._decimal_mark = rows, header, decimal_mark
        # A row is filled up to one cell past the last that is read, which stands for each column that is missing.
        self._blank = [""] * (max(header.columns.values()) + 2)
        self._time_cells = itemgetter(*(header.columns.get(field, -1) for field in _TIME_FIELDS))
        self._text_cells = itemgetter(*(header.columns.get(field, -1) for field in _TEXT_FIELDS))
        self._width = len(header.cells)
        # Most rows repeat another's texts and times.
        self._read_texts = lru_cache(_MOST_REMEMBERED)(_read_texts)
        self._seconds = lru_cache(_MOST_REMEMBERED, typed=True)(self._read_time)

    def read(self, form: str, noun: str) -> LabelFile:
        return collect(form, ((f"{noun} {number}", cells) for number, cells in self._body()), self._read_row)

    def _body(self) -> Iterator[NumberedCells]:
        # Tables that were pasted together repeat the header.
        last_title, titles = self._header.number, self._header.cells
        return (row for row in self._rows() if row[0] > last_title and row[1] != titles)

    def _filled(self, cells: Sequence[str]) -> list[str]:
        return [*cells, *self._blank[len(cells) : -1], ""]

    def _read_row(self, cells: Sequence[str], place: str) -> Label:
        if len(cells) > self._width and "".join(cells[self._width :]).strip():
            raise BadInputError("The row has more cells than the header. Put quotes round a value with a comma.")
        cells = self._filled(cells)
        like = self._read_texts(self._text_cells(cells))
        first, last, moment = self._time_cells(cells)
        start, end, time = self._seconds(first), self._seconds(last), self._seconds(moment) if moment else None
        if start is not None and end is not None:
            end = _read_end(start, end, first, last)
        if start is None or end is None or time is not None or end > LATEST_SECONDS:
            start, end, time = read_span(start, end, time)
        return Label(
            like.label,
            start,
            end,
            like.file,
            time,
            None,
            like.score,
            like.side,
            like.player,
            like.tags,
            like.note,
            place,
        )

    def _read_time(self, text: str) -> float | None:
        if not text.strip():
            return None
        if isinstance(text, HoursOrMinutes):
            raise _hours_or_minutes(text)
        doubtful = None if isinstance(text, StoredNumber) else _MAYBE_THOUSANDS.fullmatch(text.strip())
        if doubtful and doubtful[1] != self._decimal_mark and doubtful[1] not in self._proven_decimal_marks:
            whole = doubtful[0].replace(doubtful[1], "")
            raise BadInputError(f"{quote(text)} could be thousands or a fraction. Write {whole} or {doubtful[0]}0.")
        return parse_time(text)

    @cached_property
    def _proven_decimal_marks(self) -> set[str]:
        cells = (cell for _, row in self._body() for cell in self._time_cells(self._filled(row)))
        times = (cell.strip() for cell in cells if not isinstance(cell, StoredNumber))
        return {mark[1] for time in times if (mark := _FRACTION.search(time)) and not _MAYBE_THOUSANDS.fullmatch(time)}


def _read_texts(cells: tuple[str, ...]) -> Label:
    """Return a row with all but its times."""
    texts = dict(zip(_TEXT_FIELDS, cells, strict=True))
    if _TOTAL.fullmatch(texts["label"].strip()) and not texts["file"].strip():
        raise BadInputError("The row looks like a total, not an event. Delete it.")
    score = None if not texts["score"] or _is_scoreline(texts["score"]) else texts["score"]
    tags = _split_tags(texts["tags"]) if texts["tags"] else None
    return make_label({**texts, "tags": tags, "score": score, "time": 0}, "")


def to_cells(labels: Sequence[Label]) -> Iterator[list[object]]:
    """Yield the header and the rows: the paper's four columns, then each detail that some row has."""
    extra = [name for name in DETAILS if not ABSENT.issuperset(map(attrgetter(name), labels))]
    yield [TITLES[field] for field in (*PAPER_TITLES, *extra)]
    for label in labels:
        if seconds := whole_seconds(label):
            details = extra and [_join_tags(label.tags) if name == "tags" else getattr(label, name) for name in extra]
            yield [label.label, seconds[0], seconds[-1], label.file, *details]


def whole_seconds(label: Label) -> range:
    """An event takes every second that it touches, and `No event` only those that it fills, so the two never clash."""
    if label.label == NO_EVENT:
        return range(math.ceil(label.start), math.floor(label.end))
    first = math.floor(label.start)
    return range(first, max(math.ceil(label.end), first + 1))


def _read_end(start: float, end: float, first: str, last: str) -> float:
    """A row in whole seconds includes its last second. A row with a fraction is exact."""
    if end < start:
        raise BadInputError(f"The end, {quote(last)}, is before the start, {quote(first)}.")
    if end >= _UNLIKELY_SECONDS and start % 60 == 0 and _WHOLE_MINUTES.fullmatch(last.strip()):
        raise _hours_or_minutes(last.strip())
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
