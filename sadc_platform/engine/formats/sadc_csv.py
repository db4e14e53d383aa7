"""The label table as delimited text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from types import SimpleNamespace

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.limits import LONGEST_ROW, check_line_count
from sadc_platform.engine.formats.table import Table, to_cells
from sadc_platform.engine.formats.table_header import NumberedCells, find_header
from sadc_platform.engine.formats.text import encode, lines_of, whole_line_pieces

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_CHARACTERS = 100_000
# A spreadsheet runs such a cell unless an apostrophe leads. Text that already has one gets another, to read back whole.
_LIKE_A_FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def read(text: str) -> LabelFile:
    for delimiter in _DELIMITERS:
        with suppress(NotLabelsError):
            header = find_header(_split_rows(text[:_HEADER_WITHIN_CHARACTERS], delimiter, strict=False))
            check_line_count(text)
            # Spreadsheets save with semicolons where the comma is taken by decimals.
            decimal_mark = "," if delimiter == ";" else "."
            return Table(partial(_split_rows, text, delimiter, strict=True), header, decimal_mark).read("csv", "line")
    raise NotLabelsError


def write(labels: Sequence[Label]) -> bytes:
    return write_rows(to_cells(labels))


def write_rows(rows: Iterable[Iterable[object]]) -> bytes:
    """Write any table so that a spreadsheet takes none of its text for a formula."""
    lines: list[str] = []
    # The writer quotes a carriage return only if its own line ending has one.
    writer = csv.writer(SimpleNamespace(write=lambda line: lines.append(line[:-2])), lineterminator="\r\n")
    guard = lru_cache(maxsize=1024)(_guard)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in cells] for cells in rows)
    return encode("\n".join([*lines, ""]))


def _split_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[NumberedCells]:
    """Unless `strict`, a quote that is never closed takes in the rest of the text."""
    line, row_characters = 1, 0

    def counted(piece: str) -> str:
        """The reader limits a cell, but would gather any number of them."""
        nonlocal row_characters
        if (row_characters := row_characters + len(piece)) > LONGEST_ROW:
            raise BadInputError(f"The row on line {line} is far too long. The limit is {LONGEST_ROW:,} characters.")
        return piece

    lines = lines_of(map(counted, whole_line_pieces(text)))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if content := "".join(cells).strip():
                yield line, list(map(_unguard, cells)) if "'" in content else cells
            line, row_characters = reader.line_num + 1, 0
    except csv.Error as error:
        raise BadInputError(f"The row on line {line} has a stray quote, or a cell that is far too long.") from error


def _guard(cell: str) -> str:
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell) else cell
