"""`.venv/bin/python -m benchmarks.label_files`: reading large label files, each in a process of its own."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import print_table
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES, Label
from sadc_platform.engine.formats.registry import write_labels

ROWS = 100_000
_NAMES = ("Goal", "No event", "Corner", "No event", "Free kick", "No event")
_READ = """
import re, sys, time
from pathlib import Path
from sadc_platform.engine.formats.registry import read_labels

started = time.process_time()
found = read_labels(Path(sys.argv[1]))
seconds = time.process_time() - started
assert not found.bad_rows
kilobytes = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(f"{len(found.labels):,} {seconds:.2f} {int(kilobytes) // 1000}")
"""


def _rows(count, *, files):
    for number in range(count):
        start, file = number * 37 % 5400, f"Match{number // 200}.mp3" if files else ""
        yield Label(_NAMES[number % len(_NAMES)], start, start + 5 + number % 40, file)


def _contents():
    for form in ("csv", "xlsx", "json", "sportscode", "audacity", "label-studio", "soccernet"):
        yield form, write_labels(list(_rows(ROWS, files=form in ("csv", "xlsx", "json", "label-studio"))), form)
    yield "csv", write_labels(list(_rows(1_700_000, files=True)), "csv")[:LARGEST_FILE_BYTES].rpartition(b"\n")[0]


def label_files():
    table = [("Format", "MB", "Rows", "CPU seconds", "Peak memory (MB)")]
    with tempfile.TemporaryDirectory() as folder:
        for form, content in _contents():
            (path := Path(folder, "labels")).write_bytes(content)
            figures = subprocess.check_output([sys.executable, "-c", _READ, path], text=True).split()
            table.append((f"`{form}`", f"{len(content) / 1e6:.0f}", *figures))
    print_table(*table)
