"""The label table as delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.table import Table, to_cells
from sadc_platform.engine.formats.table_header import NumberedCells, find_header
from sadc_platform.engine.formats.text import encode, split_lines

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_CHARACTERS = 100_000
# A spreadsheet runs such a cell unless an apostrophe leads. Text that already has one gets another, to read back whole.
_LIKE_A_FORMULA = re.compile(r"['\s]*[=+\-@]")


def read(text: str) -> LabelFile:
    for delimiter in _DELIMITERS:
        with suppress(NotLabelsError):
            header = find_header(_split_rows(text[:_HEADER_WITHIN_CHARACTERS], delimiter, strict=False))
            # Spreadsheets save with semicolons where the comma is taken by decimals.
            decimal_mark = "," if delimiter == ";" else "."
            return Table(partial(_split_rows, text, delimiter, strict=True), header, decimal_mark).read("csv", "line")
    raise NotLabelsError


def write(labels: Sequence[Label]) -> bytes:
    return write_rows(to_cells(labels))


def write_rows(rows: Iterable[Iterable[object]]) -> bytes:
    """Write any table so that a spreadsheet takes none of its text for a formula."""
    return encode("".join(_join_rows(rows)))


def _split_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[NumberedCells]:
    """Unless `strict`, a quote that is never closed takes in the rest of the text."""
    reader = csv.reader(split_lines(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if content := "".join(cells).strip():
                yield line, list(map(_unguard, cells)) if "'" in content else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"The row on line {line} has a stray quote, or a cell that is far too long.") from error


def _join_rows(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for cells in rows:
        line = io.StringIO()
        # The writer quotes a carriage return only if its own line ending has one.
        csv.writer(line, lineterminator="\r\n").writerow(map(_guard, cells))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell
