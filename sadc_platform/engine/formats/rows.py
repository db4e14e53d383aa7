"""The checks that a row passes, whichever format it came from."""

import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import EVENT, NO_EVENT, BadRow, Label, LabelFile
from sadc_platform.engine.formats.limits import LONGEST_TEXT, MOST_BAD_ROWS, MOST_ROWS, TooMuchError
from sadc_platform.engine.formats.text import quote
from sadc_platform.engine.formats.times import check_time, parse_time

Row = TypeVar("Row")
Fields = Mapping[str, object]

# What a row may carry besides its name, its span and its file.
DETAILS = ("time", "side", "player", "tags", "note", "score")
ABSENT = frozenset({None, "", ()})

_USUAL_NAMES = (EVENT, NO_EVENT, "Goal", "Goal attempt", "Penalty", "Free kick", "Corner", "Yellow card", "Red card")
_LONGEST_USUAL_NAME = 60
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Scores are stored in 32 bits.
_LARGEST_SCORE = 1e38
_CONTAINERS, _NUMBERS = (list, dict), (float, int)


def squeeze(name: str) -> str:
    """Drop the letter case and the word breaks, which people vary freely."""
    return re.sub(r"[\s_\-\u2010-\u2014\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold()).rstrip(".")


_BY_SPELLING = {squeeze(name): name for name in _USUAL_NAMES} | {
    "events": EVENT,
    "noevents": NO_EVENT,
    "nonevent": NO_EVENT,
}


@lru_cache(maxsize=256)
def usual_spelling(name: str) -> str:
    usual = _BY_SPELLING.get(squeeze(name)) if len(name) <= _LONGEST_USUAL_NAME else None
    return usual or name.replace("\u00a0", " ")


def collect(form: str, rows: Iterable[tuple[str, Row]], read_row: Callable[[Row, str], Label]) -> LabelFile:
    """Read each (place, row). A fault in one row is recorded and does not hide the next."""
    labels: list[Label] = []
    bad_rows: list[BadRow] = []
    for place, row in islice(unread := iter(rows), MOST_ROWS):
        try:
            labels.append(read_row(row, place))
        except BadInputError as error:
            bad_rows.append(BadRow(place, sys.intern(str(error))))
            if len(bad_rows) > MOST_BAD_ROWS:
                first = f"{bad_rows[0].place}: {bad_rows[0].cause}"
                raise BadInputError(f"More than {MOST_BAD_ROWS:,} rows are bad. The first is {first}") from error
    if next(unread, None):
        raise TooMuchError(MOST_ROWS, "rows")
    return LabelFile(form, tuple(labels), tuple(bad_rows))


def numbered(noun: str, rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    return ((f"{noun} {number}", row) for number, row in enumerate(rows, 1))


def make_label(fields: Fields, place: str, *, period: int | None = None, from_period: int | None = None) -> Label:
    """Check values that are named like the fields of `Label`. A row with only a `time` is a point."""
    name = read_text(fields.get("label"))
    if not name:
        raise BadInputError("The event has no name.")
    start, end, time = read_span(fields.get("start"), fields.get("end"), fields.get("time"))
    return Label(
        label=usual_spelling(name),
        start=start,
        end=end,
        file=sys.intern(read_text(fields.get("file"))),
        time=time,
        period=period,
        score=_read_score(fields.get("score")),
        side=read_text(fields.get("side")),
        player=read_text(fields.get("player")),
        tags=read_texts(fields.get("tags")),
        note=read_text(fields.get("note")),
        place=place,
        from_period=from_period,
    )


def details_of(label: Label) -> dict[str, object]:
    """Return those details that the row has."""
    return {name: value for name in DETAILS if (value := getattr(label, name)) not in ABSENT}


def read_object(value: object) -> Fields:
    if not isinstance(value, dict):
        raise BadInputError(f"{quote(value)} stands where an object in braces belongs.")
    return value


def read_list(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def read_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, _CONTAINERS):
        raise BadInputError(f"{quote(value)} stands where text belongs.")
    if len(text := str(value).strip()) > LONGEST_TEXT:
        raise BadInputError(f"{quote(text)} is longer than {LONGEST_TEXT:,} characters.")
    if "\0" in text:
        raise BadInputError(f"{quote(text)} holds a NUL character, which cannot be stored.")
    if not text.isascii() and _SURROGATE.search(text):
        raise BadInputError(f"{quote(text)} holds half of a character.")
    return text


def read_texts(value: object) -> tuple[str, ...]:
    return () if value is None else tuple(filter(None, map(read_text, read_list(value))))


def read_time(value: object) -> float:
    if isinstance(value, _NUMBERS) and not isinstance(value, bool):
        return check_time(value, value)
    return parse_time(read_text(value))


def read_span(first: object, last: object, moment: object) -> tuple[float, float, float | None]:
    """Return a row's start, end and time."""
    time = None if moment in (None, "") else read_time(moment)
    if time is not None and first in (None, "") and last in (None, ""):
        return time, time, time
    start, end = read_time(first), read_time(last)
    if end < start:
        raise BadInputError(f"The end, {quote(last)}, is before the start, {quote(first)}.")
    if time is not None and not start <= time <= end:
        raise BadInputError(f"The time {quote(moment)} is not between the start and the end.")
    return start, end, time


def _read_score(value: object) -> float | None:
    if not (text := read_text(value)):
        return None
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise BadInputError(f"The score {quote(text)} is not a number.")
    if abs(score) > _LARGEST_SCORE:
        raise BadInputError(f"The score {quote(text)} is too large.")
    return score
