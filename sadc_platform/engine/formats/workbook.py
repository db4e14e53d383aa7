"""The cells of an xlsx file as text.

openpyxl's reader is several times slower, and builds whatever a part describes in memory, however large.
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from functools import lru_cache, partial
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NotLabelsError
from sadc_platform.engine.formats.limits import MOST_CHARACTERS, MOST_ROWS, check_characters
from sadc_platform.engine.formats.table import HoursOrMinutes, StoredNumber
from sadc_platform.engine.formats.table_header import NumberedCells
from sadc_platform.engine.formats.xml_elements import LONGEST_ELEMENT_BYTES, read_elements
from sadc_platform.engine.sizes import format_size
from sadc_platform.engine.timeline import format_time

LARGEST_UNPACKED_BYTES = 250 * 10**6
MOST_PARTS = 10_000
SHEET_ROWS = 2**20

_COLUMNS_READ = 64
_LONGEST_TITLE, _LONGEST_NUMBER_FORMAT = 100, 255
# Cells that were copied between workbooks for years leave tens of thousands of styles.
_LONGEST_STYLES_BYTES = 20 * 10**6
# A row or a shared text costs something even when it is empty.
_CHARACTERS_FOR_A_ROW, _CHARACTERS_FOR_A_TEXT = MOST_CHARACTERS // MOST_ROWS // 2, 16
_ENTRY_IN_A_ZIP = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, OverflowError, RuntimeError)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BadInputError("The workbook is damaged. Open it in a spreadsheet and save it again.") from error


class StoredWorkbook:
    @_naming_damage()
    def __init__(self, content: bytes) -> None:
        self._archive, self._characters = _open_archive(content), 0
        main = next(iter(self._links("").get("officeDocument", {}).values()), "xl/workbook.xml")
        links, self._epoch = self._links(main), WINDOWS_EPOCH
        self._titles_by_part: dict[str, str] = {}
        for element in self._elements(main, "sheet", "workbookpr"):
            if element.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            link = next((value for name, value in element.items() if name.endswith(":id")), "")
            if part := links.get("worksheet", {}).get(link):
                self._titles_by_part[part] = element.get("name", "")[:_LONGEST_TITLE]
        self._texts = self._read_texts(next(iter(links.get("sharedStrings", {}).values()), ""))
        self._time_formats = self._read_time_formats(next(iter(links.get("styles", {}).values()), ""))

    def __len__(self) -> int:
        return len(self._titles_by_part)

    def sheets(self) -> Iterator[tuple[str, Callable[[], Iterator[NumberedCells]]]]:
        """Yield each sheet's title, and a function that gives its rows from the top, without the empty ones."""
        for part, title in self._titles_by_part.items():
            yield title, partial(self._rows, part, self._characters)

    def _elements(self, part: str, *names: str, longest_bytes: int = LONGEST_ELEMENT_BYTES) -> Iterator[Element]:
        with self._archive.open(part) as file:
            yield from read_elements(file, *names, longest_bytes=longest_bytes)

    def _links(self, part: str) -> dict[str, dict[str, str]]:
        """Return the parts that a part refers to, by their kind and then by their id."""
        folder, name = posixpath.split(part)
        links: dict[str, dict[str, str]] = {}
        for number, link in enumerate(self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "relationship")):
            if number > MOST_PARTS:
                raise _too_many_parts()
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            links.setdefault(link.attrib["Type"].rpartition("/")[2], {})[link.attrib["Id"]] = target
        return links

    def _read_texts(self, part: str) -> list[str]:
        texts, characters = [], 0
        for element in self._elements(part, "si") if part in self._archive.NameToInfo else ():
            texts.append(text := _rich_text(element))
            check_characters(characters := characters + len(text) + _CHARACTERS_FOR_A_TEXT)
        return texts

    def _read_time_formats(self, part: str) -> dict[str, str]:
        """Return the number format of each style that shows a date or a time."""
        if part not in self._archive.NameToInfo:
            return {}
        lists = self._elements(part, "numfmts", "cellxfs", longest_bytes=_LONGEST_STYLES_BYTES)
        by_tag = {each.tag: each for each in lists}
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= {each.attrib["numFmtId"]: each.attrib["formatCode"] for each in by_tag.get("numfmts", ())}
        of_time = {key: short for key, code in codes.items() if is_date_format(short := code[:_LONGEST_NUMBER_FORMAT])}
        used = enumerate(each.get("numFmtId", "0") for each in by_tag.get("cellxfs", ()))
        return {str(style): of_time[key] for style, key in used if key in of_time}

    def _rows(self, part: str, characters: int) -> Iterator[NumberedCells]:
        number = 0
        with _naming_damage():
            for row in self._elements(part, "row"):
                number = int(float(row.get("r") or number + 1))
                if number > SHEET_ROWS:
                    raise BadInputError("The workbook has more rows than a sheet can hold.")
                texts = self._row_texts(row)
                check_characters(characters := characters + sum(map(len, texts)) + _CHARACTERS_FOR_A_ROW)
                self._characters = max(self._characters, characters)
                while texts and not texts[-1].strip():
                    texts.pop()
                if texts:
                    yield number, texts

    def _row_texts(self, row: Element) -> list[str]:
        texts: list[str] = []
        column = 0
        for cell in row:
            column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
            if len(cell) and len(texts) < column <= _COLUMNS_READ:
                if column > len(texts) + 1:
                    texts += [""] * (column - len(texts) - 1)
                texts.append(self._cell_text(cell))
        return texts

    def _cell_text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "" if (inline := cell.find("is")) is None else _rich_text(inline)
        if not (value := cell.findtext("v")):
            return ""
        if kind == "s":
            return self._texts[int(value)]
        time_format = self._time_formats.get(cell.get("s", "0"))
        if kind == "n" and time_format:
            return self._date_text(float(value), time_format)
        if kind == "n":
            return StoredNumber(value if value.removeprefix("-").isdecimal() else float(value))
        if kind == "d":
            return _time_text(from_ISO8601(value), time_format or "h:mm:ss")
        return str(value == "1") if kind == "b" else unescape(value)

    def _date_text(self, days: float, number_format: str) -> str:
        try:
            return _time_text(from_excel(days, self._epoch, is_timedelta_format(number_format)), number_format)
        except (OverflowError, ValueError):
            return "#VALUE!"


def _open_archive(content: bytes) -> zipfile.ZipFile:
    if content.count(_ENTRY_IN_A_ZIP) > MOST_PARTS:
        raise _too_many_parts()
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        raise NotLabelsError("This archive is not an Excel workbook. Save the labels as .xlsx or CSV.")
    if sum(member.file_size for member in members) > LARGEST_UNPACKED_BYTES:
        raise BadInputError(f"The workbook unpacks to more than {format_size(LARGEST_UNPACKED_BYTES)}. Save it as CSV.")
    # With any other method, zipfile unpacks all that it reads, whatever size the member claims.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise zipfile.BadZipFile
    return archive


def _too_many_parts() -> BadInputError:
    return BadInputError(f"The workbook has more than {MOST_PARTS:,} parts. Save the labels as CSV.")


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return column_index_from_string(letters)


def _rich_text(element: Element) -> str:
    """Join the runs of a text, without the guides to pronunciation beside them."""
    if len(element) == 1 and element[0].tag == "t":
        text = element[0].text or ""
    else:
        text = "".join(run.findtext("t", "") for run in (element, *element.findall("r")))
    return unescape(text) if "_x" in text else text


def _time_text(value: object, number_format: str) -> str:
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if not isinstance(value, timedelta):
        return StoredNumber(value)
    if (seconds := value.total_seconds()) <= 0 or seconds % 60:
        return StoredNumber(seconds)
    clock, shown = format_time(seconds) if seconds >= 3600 else f"0:{seconds // 60:02.0f}:00", number_format.lower()
    hides_seconds = "s" not in shown
    hides_hours = seconds >= 3600 and "h" not in shown and "[m" not in shown
    return HoursOrMinutes(clock) if hides_seconds or hides_hours else clock
