"""Reading a label file of any format, and writing one in a format chosen by name."""

import gc
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats import audacity, label_studio, processed, sadc_csv, sadc_json, soccernet, sportscode
from sadc_platform.engine.formats.catalogue import FORMATS, LABEL_SUFFIXES, Format
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES, Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.limits import TooMuchError, check_value_count
from sadc_platform.engine.formats.periods import USUAL_KICK_OFFS, needs_kick_offs, to_match_time, to_period_time
from sadc_platform.engine.formats.rows import read_list
from sadc_platform.engine.formats.text import decode, quote
from sadc_platform.engine.sizes import format_size

__all__ = ["FORMATS", "LABEL_SUFFIXES", "Format", "read_labels", "write_labels"]

_ZIP, _OLD_OFFICE_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LABEL_KEYS = ('"events"', '"annotations"', '"predictions"', '"labels"', '"label"')


def read_labels(path: Path) -> LabelFile:
    """Find the format from the content. A fault in the whole file is raised, and one in a row is in `bad_rows`."""
    content, was_collecting = _read_within_limit(path), gc.isenabled()
    # Rows hold no cycles, and searching them for some again and again takes a third of the time.
    gc.disable()
    try:
        return _read_content(content)
    except RecursionError as error:
        raise BadInputError("The file has lists or objects that are nested too deeply.") from error
    finally:
        if was_collecting:
            gc.enable()


def _read_content(content: bytes) -> LabelFile:
    if content.startswith(_ZIP):
        # Importing openpyxl takes longer than reading most label files.
        from sadc_platform.engine.formats import xlsx

        return xlsx.read(content)
    if content.startswith(_OLD_OFFICE_FILE):
        raise NotLabelsError("This is an old or password-protected Office file. Save the labels as .xlsx or CSV.")
    text = decode(content)
    if not text or text.isspace():
        raise NotLabelsError("The file is empty.")
    faults = []
    for read in (_read_markup, sadc_csv.read, audacity.read):
        try:
            return read(text)
        except NotLabelsError as fault:
            faults.append(fault)
    raise faults[0]


def write_labels(labels: Sequence[Label], format: str, *, kick_offs: Sequence[float] = ()) -> bytes:  # noqa: A002
    """Write rows that are in match time or, where `period` is set, in seconds since that period's kick-off.

    Without `kick_offs`, rows that know their period assume 0:00 and 45:00, and other rows are all in the first half.
    """
    if format not in FORMATS:
        raise BadInputError(f"There is no format {quote(format)}. Choose from {', '.join(FORMATS)}.")
    form = FORMATS[format]
    if not form.names_files and len(files := {label.file for label in labels} - {""}) > 1:
        raise BadInputError(
            f"These rows are from {len(files)} recordings, and a file of {form.title} holds only one. "
            "Export one recording at a time, or choose a format that names files, such as CSV."
        )
    if not kick_offs:
        kick_offs = USUAL_KICK_OFFS if needs_kick_offs(labels, by_period=form.has_periods) else (0.0,)
    move = to_period_time if form.has_periods else to_match_time
    return _WRITERS[format](move(labels, kick_offs))


def _read_within_limit(path: Path) -> bytes:
    if path.stat().st_size <= LARGEST_FILE_BYTES:
        # A pipe has no size until it is read.
        with path.open("rb") as file:
            if len(content := file.read(LARGEST_FILE_BYTES + 1)) <= LARGEST_FILE_BYTES:
                return content
    raise BadInputError(f"A label file may be at most {format_size(LARGEST_FILE_BYTES)}. Split it into smaller ones.")


def _read_markup(text: str) -> LabelFile:
    first = text.lstrip()[0]
    if first == "<":
        return sportscode.read(text)
    if first in "[{":
        return _read_json(_parse_json(text))
    raise NotLabelsError


def _parse_json(text: str) -> object:
    try:
        check_value_count(text)
        return json.loads(text)
    except (ValueError, RecursionError, TooMuchError) as error:
        if not any(key in text for key in _LABEL_KEYS):
            raise NotLabelsError from error
        if isinstance(error, TooMuchError):
            raise
        where = f" on line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else ""
        raise BadInputError(f"The JSON is damaged{where}.") from error


def _read_json(document: object) -> LabelFile:
    if isinstance(document, dict):
        if isinstance(events := document.get("events"), list):
            return sadc_json.read(events, duration=document.get("duration"), recording=document.get("file"))
        entries = document.get("annotations", document.get("predictions"))
        if isinstance(entries, list) and ("UrlLocal" in document or _any_has(entries, "gameTime", "position")):
            return soccernet.read(document)
    items = read_list(document)
    if not items or any(map(label_studio.is_task, items)):
        return label_studio.read(items)
    if _any_has(items, "label") and _any_has(items, "start", "time"):
        return sadc_json.read(items)
    raise NotLabelsError("This JSON holds no labels from SADC, SoccerNet or Label Studio.")


def _any_has(items: Sequence[object], *keys: str) -> bool:
    return any(isinstance(item, dict) and key in item for item in items for key in keys)


def _write_xlsx(labels: Sequence[Label]) -> bytes:
    from sadc_platform.engine.formats import xlsx

    return xlsx.write(labels)


_WRITERS: dict[str, Callable[[Sequence[Label]], bytes]] = {
    "csv": sadc_csv.write,
    "processed": processed.write,
    "xlsx": _write_xlsx,
    "json": sadc_json.write,
    "sportscode": sportscode.write,
    "audacity": audacity.write,
    "label-studio": label_studio.write,
    "soccernet": soccernet.write_annotations,
    "soccernet-predictions": soccernet.write_predictions,
}
