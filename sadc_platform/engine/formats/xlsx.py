"""The label table as an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import time, timedelta
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.table import HoursOrMinutes, StoredNumber, Table, to_cells
from sadc_platform.engine.formats.table_header import NumberedCells, find_header
from sadc_platform.engine.formats.text import NOT_IN_XML
from sadc_platform.engine.sizes import format_size
from sadc_platform.engine.timeline import format_time

LARGEST_UNPACKED_BYTES = 250 * 10**6

_SHEET_ROWS = 2**20
_COLUMNS_READ = 64
_NEEDS_ESCAPE = re.compile(rf"[{NOT_IN_XML}\r\ud800-\udfff]|_(?=x[0-9A-Fa-f]{{4}})")


def read(content: bytes) -> LabelFile:
    """Read every sheet that has the table's header."""
    sheets = _load_sheets(content)
    found = []
    for title, rows in sheets.items():
        with suppress(NotLabelsError):
            noun = "row" if len(sheets) == 1 else f"sheet {title}, row"
            found.append(Table(rows.__iter__, find_header(rows)).read("xlsx", noun))
    if not found:
        raise NotLabelsError("No sheet of this workbook has columns for an event's name, start and end.")
    labels = tuple(label for sheet in found for label in sheet.labels)
    return LabelFile("xlsx", labels, tuple(row for sheet in found for row in sheet.bad_rows))


def write(labels: Sequence[Label]) -> bytes:
    if len(labels) >= _SHEET_ROWS:
        raise BadInputError(f"A sheet cannot hold {len(labels):,} rows. Use CSV.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Labels")
    sheet.freeze_panes = "A2"
    for column in "ABCD":
        sheet.column_dimensions[column].width = 20
    for cells in to_cells(labels):
        sheet.append([_text_cell(sheet, cell) if isinstance(cell, str) else cell for cell in cells])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _text_cell(sheet: Any, text: str) -> object:
    cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
    # Otherwise a leading = makes a formula, and #N/A an error.
    cell.data_type = "s"
    return cell


def _load_sheets(content: bytes) -> dict[str, list[NumberedCells]]:
    try:
        _check_archive(content)
        # The warnings are about styles and extensions that would be lost on saving, which never happens here.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook,
        ):
            return {sheet.title: list(_sheet_rows(sheet)) for sheet in workbook.worksheets}
    except BadInputError:
        raise
    except Exception as error:
        # openpyxl has no error of its own for a damaged file: it passes on whatever its parsers raise.
        raise BadInputError("The workbook is damaged. Open it in a spreadsheet and save it again.") from error


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        raise NotLabelsError("This archive is not an Excel workbook. Save the labels as .xlsx or CSV.")
    if sum(member.file_size for member in members) > LARGEST_UNPACKED_BYTES:
        raise BadInputError(f"The workbook unpacks to more than {format_size(LARGEST_UNPACKED_BYTES)}. Save it as CSV.")


def _sheet_rows(sheet: Any) -> Iterator[NumberedCells]:
    # Some programs record the wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(max_col=_COLUMNS_READ), 1):
        if number > _SHEET_ROWS:
            raise BadInputError("The workbook has more rows than a sheet can hold.")
        if texts := _row_texts(cells):
            yield number, texts


def _row_texts(cells: Iterable[Any]) -> list[str]:
    texts = ["" if cell.value is None else _cell_text(cell) for cell in cells]
    while texts and not texts[-1].strip():
        texts.pop()
    return texts


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, timedelta):
        return _clock_text(value.total_seconds(), cell.number_format.lower())
    return unescape(value) if isinstance(value, str) else StoredNumber(value)


def _clock_text(seconds: float, number_format: str) -> str:
    if seconds <= 0 or seconds % 60:
        return StoredNumber(seconds)
    clock = format_time(seconds) if seconds >= 3600 else f"0:{seconds // 60:02.0f}:00"
    hides_seconds = "s" not in number_format
    hides_hours = seconds >= 3600 and "h" not in number_format and "[m" not in number_format
    return HoursOrMinutes(clock) if hides_seconds or hides_hours else clock
