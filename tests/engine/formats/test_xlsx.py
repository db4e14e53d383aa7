import io
import zipfile
from datetime import time, timedelta

import pytest
from openpyxl import Workbook, load_workbook

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats import workbook as stored_workbook
from sadc_platform.engine.formats.labels import Label
from sadc_platform.engine.formats.registry import write_labels
from tests.support.workbooks import pack, parts_with


def workbook_with(start, end, number_format):
    workbook = Workbook()
    workbook.active.append(["Notes on the season"])
    sheet = workbook.create_sheet("Final")
    for row in (["Cup final"], [], ["Event name", "Start", "End"], ["goal", start, end]):
        sheet.append(row)
    sheet["B4"].number_format = sheet["C4"].number_format = number_format
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "cells",
    [(420, 466, "0.00"), ("7:00", "7:46", "@"), *((time(0, 7), time(0, 7, 46), f) for f in ("h:mm:ss", "mm:ss"))],
)
def test_times_are_numbers_text_or_time_cells(read, cells):
    assert read(workbook_with(*cells)).labels == (Label("Goal", 420, 467),)


@pytest.mark.parametrize(
    "cells",
    [
        (time(0), time(0, 40), "h:mm"),
        (time(1, 38), time(1, 46), "mm:ss"),
        (timedelta(hours=48, minutes=30), timedelta(hours=48, minutes=50), "[h]:mm:ss"),
    ],
)
def test_typed_minutes_that_became_hours_are_named(read, cells):
    [bad_row] = read(workbook_with(*cells)).bad_rows
    assert bad_row.place == "sheet Final, row 4"
    assert "could be hours and minutes" in bad_row.cause


def test_a_point_in_a_number_is_decimal_but_in_text_may_group_thousands(read):
    assert read(workbook_with(6.165, 6.214, "General")).labels == (Label("Goal", 6.165, 6.214),)
    assert "could be thousands" in read(workbook_with("6.165", "6.214", "@")).bad_rows[0].cause


def test_text_is_never_a_formula():
    sheet = load_workbook(io.BytesIO(write_labels([Label("=1+1", 0, 1, "#N/A")], "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (0, "n"), (0, "n"), ("#N/A", "s")]


def test_a_workbook_that_unpacks_to_too_much_is_refused(read, monkeypatch):
    monkeypatch.setattr(stored_workbook, "LARGEST_UNPACKED_BYTES", 10**6)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 2 * 10**6)
    with pytest.raises(BadInputError, match="unpacks to more than 1 MB"):
        read(content.getvalue())


def test_a_sheet_as_other_programs_write_it(read):
    """Prefixed tags, shared texts in runs, guides to pronunciation, formulas, and cells with gaps or no address."""
    texts = "<si><t>label</t></si><si><r><t>Go</t></r><r><t>al_x005F_x0021_</t></r><rPh><t>gōru</t></rPh></si>"
    rows = """
        <x:row r="3"><x:c r="B3" t="s"><x:v>0</x:v></x:c><x:c r="D3" t="str"><x:f>A1</x:f><x:v>time</x:v></x:c></x:row>
        <x:row><x:c s="1"/><x:c t="s"><x:v>1</x:v></x:c><x:c r="D4" s="1"><x:v>5.2314814814814811E-3</x:v></x:c></x:row>
        <x:row><x:c r="B5" t="inlineStr"><x:is><x:t>Corner</x:t></x:is></x:c><x:c/><x:c><x:v>1.5E2</x:v></x:c></x:row>
    """
    found = read(pack(parts_with(rows, texts=texts)))
    assert [(row.label, row.time, row.place) for row in found.labels] == [
        ("Goal_x0021_", 452, "row 4"),
        ("Corner", 150, "row 5"),
    ]
