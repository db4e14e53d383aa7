"""Each parser as a function of bytes that fails if the parser misbehaves, with good input to start from."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import time
from pathlib import Path

import numpy as np
from openpyxl import Workbook

from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.detectors.model_file import Model, WeightsId, read_model, write_model
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.event_names import plain_name
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.formats.registry import FORMATS, read_labels, write_labels
from sadc_platform.engine.formats.times import LATEST_SECONDS, parse_kick_offs, parse_time
from sadc_platform.engine.media.framing import is_chained_ogg, is_cut_off_riff
from sadc_platform.engine.media.splices import find_splices
from sadc_platform.engine.part_order import guess_order
from tests.support.packets import AAC_TABLE, MP2_TABLE, ogg_page, programme_table
from tests.support.workbooks import SHEET, pack, parts_with

ROWS = [
    Label("Goal", 1, 9, "a.mp3", time=2.5, score=0.5, side="home", player="9", tags=("a: b", "c"), note="=d"),
    Label(NO_EVENT, 10, 60, "a.mp3"),
]
# What a parser is likeliest to trip on, and chance is unlikeliest to write.
TOKENS = [
    *(b"\0", b"\\u0000", b"\\ud800", b"_x0000_", b"_xD800_", b"&#0;", b"&#xD800;", b"\xed\xa0\x80", b"\xff\xfe"),
    *(b"NaN", b"Infinity", b"-1", b"1e39", b"1e999", b"9" * 5000, b"true", b"null", b"[]", b"{}", b'""', b"[" * 900),
    *(b'"', b"'", b",", b";", b"\t", b"\r", b"\n", b":", b"<a/>", b"<!DOCTYPE a [<!ENTITY b 'c'>]>", b"&b;"),
    *(text.encode() for text in ("²", "٣", "\u0301", "\ufdfa", "\u2028", "\uffff")),
]
_BETWEEN_PARTS = b"\n--\n"


@dataclass(frozen=True)
class Target:
    # Takes the input, and a path that it may write to.
    check: Callable[[bytes, Path], None]
    seeds: Callable[[Path], list[bytes]]

    def run(self, content, path):
        with suppress(BadInputError):
            self.check(content, path)


def assert_storable(value):
    """PostgreSQL takes no NUL, no half of a character, and in JSON no NaN or infinity."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            assert_storable(each)
    elif isinstance(value, str):
        assert b"\0" not in value.encode()
    elif value is not None:
        assert math.isfinite(np.float32(value))


def check_labels(content, path):
    path.write_bytes(content)
    try:
        found = read_labels(path)
    except BadInputError as error:
        assert_storable(str(error))
        return
    assert_storable(asdict(found))
    assert all(row.label and 0 <= row.start <= row.moment <= row.end <= LATEST_SECONDS for row in found.labels)
    # One format for each input, to leave the time to the readers.
    forms = [form for form in FORMATS if form != "xlsx"]
    write_labels(found.labels, forms[zlib.crc32(content) % len(forms)])


def _labels_in(*forms, also=()):
    return Target(check_labels, lambda _: [write_labels(ROWS, form) for form in forms] + [*map(str.encode, also)])


def check_workbook_parts(content, path):
    """Change what is inside the archive, which its checksums would otherwise shield."""
    check_labels(pack(dict(zip(parts_with(""), content.split(_BETWEEN_PARTS), strict=False))), path)


def _workbook_parts(_):
    (workbook := Workbook()).active.append(["label", "start", "end", "note"])
    workbook.active.append(["Goal", time(0, 7), 466.5, True])
    workbook.save(content := io.BytesIO())
    rows = '<row r="1"><c t="s"><v>0</v></c><c r="B1" t="str"><v>time</v></c></row>'
    rows += '<row><c t="s"><v>1</v></c><c s="1"><v>0.01</v></c></row>'
    rows += '<row><c t="inlineStr"><is><t>a</t></is></c><c t="d"><v>00:01:02</v></c></row>'
    parts = parts_with(rows, texts="<si><t>label</t></si><si><r><t>Go</t></r><r><t>al</t></r></si>")
    saved = parts | {SHEET: zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml").decode()}
    return [_BETWEEN_PARTS.join(map(str.encode, each.values())) for each in (parts, saved)]


def check_times(content, _):
    text = content.decode(errors="surrogateescape")
    with suppress(BadInputError):
        assert 0 <= parse_time(text) <= LATEST_SECONDS
    assert list(kick_offs := parse_kick_offs(text)) == sorted(set(kick_offs))


def check_names(content, _):
    names = content.decode(errors="surrogateescape").split("\n")
    assert sorted(guess_order(names)) == list(range(len(names)))
    assert all(plain_name(name) for name in names if name)


def check_model(content, path):
    path.write_bytes(content)
    model = read_model(path)
    assert_storable(asdict(model) | {"tensors": [tensor.tolist() for tensor in model.tensors]})
    assert all(tensor.dtype == np.float32 for tensor in model.tensors)


def _models(path):
    tensors, files = (np.ones((2, 1), np.float32), np.zeros(1, np.float32)), []
    for model in (
        Model(Settings(), tensors, 3, 0.5, ("Goal", "Corner"), ("Goal",)),
        Model(Settings("resnet50"), tensors, 3, weights=WeightsId("ab" * 32)),
    ):
        write_model(model, path)
        files.append(path.read_bytes())
    return files


def check_model_description(content, path):
    """Keep the container whole, so that the change reaches what is in it."""
    header = json.dumps({"__metadata__": {"sadc": content.decode(errors="replace")}}).encode()
    check_model(len(header).to_bytes(8, "little") + header, path)


def _model_descriptions(path):
    headers = (json.loads(file[8 : 8 + int.from_bytes(file[:8], "little")]) for file in _models(path))
    return [header["__metadata__"]["sadc"].encode() for header in headers]


def check_framing(content, path):
    path.write_bytes(content)
    assert content.startswith(b"RIFF") or not is_cut_off_riff(path)
    assert content.count(b"OggS") > 1 or not is_chained_ogg(path)


def check_splices(content, path):
    path.write_bytes(content)
    assert all(0 <= position < len(content) for position in find_splices(path, 256))


def check_table_bodies(content, path):
    """Give each table its checksum, without which it is passed over."""
    opening, *others = (programme_table(body[:160]) for body in content.split(_BETWEEN_PARTS))
    check_splices(opening * 8 + b"".join(others), path)


_SPLICED = programme_table(AAC_TABLE) * 8 + programme_table(MP2_TABLE) * 2
_TABLES = ('Cup\nlabel;start;end;score\nGoal;1.234;"1:02,5";2-1\n', "Goal\t1\t2\ta.mp3\n", "Event|Time (s)\nGoal|7m3s")
_SHORT_EXPORT = '[{"audio": "a.wav", "annotator": 1, "label": [{"start": 1, "end": 2, "labels": ["a", "b"]}]}]'
_DETECTED = '{"file": "a.mp4", "duration": 30.0, "events": [{"label": "Event", "time": 2, "period": 1}]}'

TARGETS = {
    "csv": _labels_in("csv", also=_TABLES),
    "json": _labels_in("json", also=[_DETECTED]),
    "sportscode": _labels_in("sportscode"),
    "audacity": _labels_in("audacity"),
    "label-studio": _labels_in("label-studio", also=[_SHORT_EXPORT]),
    "soccernet": _labels_in("soccernet", "soccernet-predictions"),
    "xlsx-archive": Target(check_labels, lambda _: [pack(parts_with("<row><c><v>1</v></c></row>"))]),
    "xlsx-parts": Target(check_workbook_parts, _workbook_parts),
    "times": Target(check_times, lambda _: [b"452,5", b"1:07:32.5", b"1h 7m 32s", b"6 165.0", b"0:00, 48:30"]),
    "names": Target(check_names, lambda _: [b"GOPR0042.MP4\nGP010042.MP4", b"2nd half 1.mp4\nFirstHalf.mov\nET 1"]),
    "model": Target(check_model, _models),
    "model-description": Target(check_model_description, _model_descriptions),
    "riff-and-ogg": Target(check_framing, lambda _: [b"RIFF\4\0\0\0AVI " * 2, ogg_page(opens=True) + ogg_page() * 2]),
    "transport-stream": Target(check_splices, lambda _: [_SPLICED]),
    "programme-tables": Target(check_table_bodies, lambda _: [_BETWEEN_PARTS.join([AAC_TABLE, MP2_TABLE, AAC_TABLE])]),
}
