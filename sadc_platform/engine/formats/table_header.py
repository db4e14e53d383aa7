"""The columns of the label table, and finding them by the names that people give them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NotLabelsError
from sadc_platform.engine.formats.rows import DETAILS, squeeze
from sadc_platform.engine.formats.times import is_time

NumberedCells = tuple[int, Sequence[str]]

PAPER_TITLES = {"label": "Event name", "start": "Start time (sec.)", "end": "End time (sec.)", "file": "File name"}
TITLES = PAPER_TITLES | {name: name.capitalize() for name in DETAILS} | {"time": "Time (sec.)"}

# Where a table has several of a field's names, the earliest here wins.
_NAMES = {
    "label": ("eventname", "event", "label", "eventtype", "code", "type", "class", "name"),
    "start": ("starttime", "start", "begintime", "begin", "onset", "from"),
    "end": ("endtime", "end", "stoptime", "stop", "finish", "offset", "to"),
    "file": ("filename", "file", "recording", "audiofile", "videofile", "audio", "video"),
    "time": ("time", "moment"),
    "side": ("side", "team"),
    "player": ("player",),
    "tags": ("tags", "tag"),
    "note": ("note", "notes", "comment", "comments"),
    "score": ("score", "confidence"),
}
# Only units that leave a time's meaning alone: a column in minutes or milliseconds must not pass for seconds.
_UNIT = re.compile(r"[\s_(\[\uff08]+(?:in )?(?:s|secs?|seconds?|(?:hh?:)?mm?:ss)[.)\]\uff09]*$", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.[a-z]\w{1,3}$", re.IGNORECASE)
_LONGEST_TITLE = 60
_ROWS_SEARCHED = 50


@dataclass(frozen=True)
class Header:
    # Rows up to this number hold titles, not labels.
    number: int
    cells: Sequence[str]
    columns: dict[str, int]


def find_header(rows: Iterable[NumberedCells]) -> Header:
    top = list(islice(rows, _ROWS_SEARCHED))
    headers = [Header(number, cells, _find_columns(cells)) for number, cells in top]
    for header in headers:
        if not _missing(header) or header.columns.keys() & {"label", "start", "end", "time"} == {"label", "time"}:
            _refuse_repeated_columns(header)
            return header
    if top and _is_row_of_the_paper(top[0][1]):
        return Header(0, list(PAPER_TITLES.values()), {field: index for index, field in enumerate(PAPER_TITLES)})
    for header in headers:
        if len(missing := _missing(header)) == 1 or (missing == ["start", "end"] and _has_paper_titles(header)):
            titles = " or ".join(f'"{TITLES[field]}"' for field in missing)
            raise BadInputError(f"The header on line {header.number} has no column {titles}.")
    raise NotLabelsError


def _missing(header: Header) -> list[str]:
    return [field for field in ("label", "start", "end") if field not in header.columns]


def _has_paper_titles(header: Header) -> bool:
    return {"eventname", "filename"} <= set(map(_plain, header.cells))


def _plain(title: str) -> str:
    return squeeze(_UNIT.sub("", title.strip()[:_LONGEST_TITLE].rstrip(":*")))


def _find_columns(cells: Sequence[str]) -> dict[str, int]:
    indexes = {_plain(cell): index for index, cell in enumerate(cells) if cell}
    return {field: indexes[name] for field, names in _NAMES.items() for name in reversed(names) if name in indexes}


def _refuse_repeated_columns(header: Header) -> None:
    titles = [_plain(cell) for cell in header.cells]
    for field, index in header.columns.items():
        if titles.count(titles[index]) > 1:
            raise BadInputError(f'The header on line {header.number} has the column "{TITLES[field]}" twice.')


def _is_row_of_the_paper(cells: Sequence[str]) -> bool:
    return (
        len(cells) == len(PAPER_TITLES)
        and [is_time(cell) for cell in cells[:3]] == [False, True, True]
        and _FILE_NAME.search(cells[3].strip()) is not None
    )
