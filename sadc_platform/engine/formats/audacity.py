"""Audacity's label track: a start, an end and one line of text, with tabs between."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from sadc_platform.engine.formats.labels import EVENT, Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.limits import LONGEST_TEXT, check_line_count
from sadc_platform.engine.formats.rows import DETAILS, Fields, collect, details_of, make_label, numbered
from sadc_platform.engine.formats.text import encode, split_lines
from sadc_platform.engine.formats.times import is_time

_LINES_SEARCHED, _CHARACTERS_SEARCHED = 10, 100_000
_LONGEST_DETAILS = 10 * LONGEST_TEXT
_DETAILS_BEGIN = ' {"'
_BREAKS_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def read(text: str) -> LabelFile:
    top = islice(_label_lines(text[:_CHARACTERS_SEARCHED]), _LINES_SEARCHED)
    if not any(_starts_with_two_times(line) for _, line in top):
        raise NotLabelsError
    check_line_count(text)
    return collect("audacity", _label_lines(text), _read_line)


def write(labels: Sequence[Label]) -> bytes:
    return encode("".join(f"{label.start:.6f}\t{label.end:.6f}\t{_to_text(label)}\n" for label in labels))


def _label_lines(text: str) -> Iterator[tuple[str, str]]:
    # A line that starts with a backslash holds the frequency range of the label above.
    lines = ((place, line.strip()) for place, line in numbered("line", split_lines(text)))
    return ((place, line) for place, line in lines if line and not line.startswith("\\"))


def _starts_with_two_times(line: str) -> bool:
    return [is_time(cell) for cell in _split_cells(line)[:2]] == [True, True]


def _split_cells(line: str) -> list[str]:
    cells = [*line.split("\t", 2), "", ""][:3]
    # Audacity quotes nothing, so quotes round a time come from a program that quotes every cell.
    if line.startswith('"'):
        return [cell.removeprefix('"').removesuffix('"').replace('""', '"') for cell in cells]
    return cells


def _read_line(line: str, place: str) -> Label:
    start, end, text = _split_cells(line)
    return make_label({"start": start, "end": end, **_read_text(text.strip() or EVENT)}, place)


def _read_text(text: str) -> Fields:
    name, begin, rest = text.partition(_DETAILS_BEGIN)
    if begin and len(rest) <= _LONGEST_DETAILS:
        with suppress(ValueError, RecursionError):
            details = json.loads(begin + rest)
            if details.keys() <= {"label", *DETAILS}:
                return {"label": name, **details}
    return {"label": text}


def _to_text(label: Label) -> str:
    """Return the name, followed by the details as JSON. A name that had to be changed is among them, whole."""
    name = _BREAKS_A_LINE.sub(" ", label.label).replace(_DETAILS_BEGIN, " {'").strip() or EVENT
    details = details_of(label) | ({} if name == label.label else {"label": label.label})
    if label.time is not None:
        details["time"] = round(label.time, 6)
    if not details:
        return name
    text = json.dumps(details, ensure_ascii=False)
    return name + " " + _BREAKS_A_LINE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
