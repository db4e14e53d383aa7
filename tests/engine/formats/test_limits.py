"""Files made to exhaust a reader. They are read in a process that is killed if it takes much memory or CPU time."""

import json
import subprocess
import sys
import zipfile

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats import rows
from sadc_platform.engine.formats.limits import LONGEST_TEXT
from tests.support.workbooks import SHEET, pack, parts_with

HEADER = "label,start,end,note\n"
TITLES = "<row>" + "".join(f'<c t="str"><v>{title}</v></c>' for title in ("label", "time")) + "</row>"
SHARING_ROW = '<row><c t="s"><v>0</v></c><c><v>1</v></c>' + '<c t="s"><v>0</v></c>' * 60 + "</row>"
ACCENTS = "a" + "\u0301" * 60_000 + "\u0316" * 60_000
CONFINED = """
import json, resource, sys
from pathlib import Path
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.registry import read_labels

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (400 * 10**6,) * 2)
for line in sys.stdin:
    try:
        print(json.dumps([row.cause for row in read_labels(Path(line.strip())).bad_rows[:1]]), flush=True)
    except BadInputError as error:
        print(json.dumps(str(error)), flush=True)
"""


def sportscode(body, before=""):
    return f"{before}<file><ALL_INSTANCES>{body}</ALL_INSTANCES></file>"


def region(**value):
    return json.dumps([{"data": {}, "annotations": [{"result": [{"value": {"start": 1, "end": 2, **value}}]}]}])


def claiming_gigabytes():
    content = bytearray(pack({SHEET: ""}))
    size_at = content.index(b"PK\x01\x02") + 24
    content[size_at : size_at + 4] = (2 * 10**9).to_bytes(4, "little")
    return content


HOSTILE = {
    "blank lines": (lambda: HEADER + "\n" * 49_000_000, "at most 2,000,000 lines"),
    "blank lines in a track": (lambda: "1\t2\ta" + "\r" * 49_000_000, "at most 2,000,000 lines"),
    "bad rows": (lambda: HEADER + "x\n" * 1_900_000, "More than 100,000 rows are bad. The first is line 2"),
    "a huge cell": (lambda: HEADER + "Goal,1,2," + "x" * 1_000_000, "far too long"),
    "a row of many cells": (lambda: HEADER + ("ab," * 100 + '"\n",') * 100_000, "line 2 is far too long"),
    "a huge name": (lambda: "1\t2\t" + "x" * 20_000_000, "longer than 32,767"),
    "accents for a time": (lambda: HEADER + f"Goal,{ACCENTS},2\n" * 20, "not a time"),
    "accents for a name": (lambda: HEADER + "".join(f"{n}{ACCENTS[44_000:76_000]},1,x\n" for n in range(300)), "not a"),
    "empty lists": (lambda: '{"events": [' + "[]," * 16_000_000 + "[]]}", "JSON values"),
    "nested lists": (lambda: '{"events": ' + "[" * 2_000_000, "damaged"),
    "a huge number": (lambda: '{"events": [{"label": "a", "time": ' + "9" * 5_000_000 + "}]}", "damaged"),
    "names that share a note": (lambda: region(labels=["a"] * 100_000, text=["x" * 30_000]), "a shared text"),
    "nested tags": (lambda: sportscode("<instance>" + "<a>" * 10_000_000), "nested more than 64"),
    "a huge comment": (lambda: sportscode(f"<!--{'x' * 20_000_000}-->"), "more than 2 MB"),
    "a huge instance": (lambda: sportscode(f"<instance>{'<a/>' * 10_000_000}</instance>"), "more than 2 MB"),
    "new tags": (lambda: sportscode("".join(f"<a{n}/>" for n in range(100_000))), "different names"),
    "a default attribute": (lambda: sportscode("<a/>", '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]>'), "declares"),
    "a zip bomb": (claiming_gigabytes, "unpacks to more than 250 MB"),
    "another compression": (lambda: pack(parts_with(TITLES), zipfile.ZIP_BZIP2), "damaged"),
    "many parts": (lambda: pack({f"xl/{n}": "" for n in range(10_001)}, zipfile.ZIP_STORED), "10,000 parts"),
    "a huge row": (lambda: pack(parts_with(f"<row>{'<c/>' * 5_000_000}</row>")), "more than 2 MB"),
    "a far row": (lambda: pack(parts_with('<row r="2000000000"/>')), "more rows than a sheet"),
    "cells that share a text": (
        lambda: pack(parts_with(TITLES + SHARING_ROW * 1000, texts=f"<si><t>{'x' * 30_000}</t></si>")),
        "a shared text",
    ),
    "entities in a sheet": (lambda: pack(parts_with("") | {SHEET: '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "declares"),
}


@pytest.fixture(scope="module")
def confined_reader():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # OpenBLAS reserves memory for each core.
    with subprocess.Popen(["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", CONFINED], **pipes) as process:
        yield process


@pytest.mark.parametrize("name", HOSTILE)
def test_it_is_refused_with_the_cause(confined_reader, tmp_path, name):
    make, cause = HOSTILE[name]
    (path := tmp_path / "labels").write_bytes(content.encode() if isinstance(content := make(), str) else content)
    print(path, file=confined_reader.stdin, flush=True)
    answer = confined_reader.stdout.readline()
    path.unlink()
    assert cause in answer


def test_the_limit_on_rows(read, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 2)
    assert len(read([{"label": "Goal", "time": 1}] * 2).labels) == 2
    with pytest.raises(BadInputError, match="at most 2 rows"):
        read([{"label": "Goal", "time": 1}] * 3)


@pytest.mark.parametrize(
    ("detail", "cause"),
    [
        ({"note": "a\0b"}, "NUL"),
        ({"tags": ["\ud800"]}, "half of a character"),
        ({"player": "x" * (LONGEST_TEXT + 1)}, "longer than"),
        ({"score": float("nan")}, "not a number"),
        ({"score": 1e39}, "too large"),
        ({"time": float("inf")}, "within 100 hours"),
    ],
)
def test_what_could_not_be_stored_is_a_bad_row(read, detail, cause):
    [bad_row] = read({"events": [{"label": "Goal", "time": 1, **detail}]}).bad_rows
    assert cause in bad_row.cause
