"""The label table as an Excel workbook."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.table import Table, to_cells
from sadc_platform.engine.formats.table_header import find_header
from sadc_platform.engine.formats.text import NOT_IN_XML
from sadc_platform.engine.formats.workbook import SHEET_ROWS, StoredWorkbook

_NEEDS_ESCAPE = re.compile(rf"[{NOT_IN_XML}\r\ud800-\udfff]|_(?=x[0-9A-Fa-f]{{4}})")


def read(content: bytes) -> LabelFile:
    """Read every sheet that has the table's header."""
    workbook, found = StoredWorkbook(content), []
    for title, rows in workbook.sheets():
        with suppress(NotLabelsError):
            noun = "row" if len(workbook) == 1 else f"sheet {title}, row"
            found.append(Table(rows, find_header(rows())).read("xlsx", noun))
    if not found:
        raise NotLabelsError("No sheet of this workbook has columns for an event's name, start and end.")
    labels = tuple(label for sheet in found for label in sheet.labels)
    return LabelFile("xlsx", labels, tuple(row for sheet in found for row in sheet.bad_rows))


def write(labels: Sequence[Label]) -> bytes:
    if len(labels) >= SHEET_ROWS:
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
