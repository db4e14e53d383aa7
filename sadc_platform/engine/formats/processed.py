"""The paper's second table: only `Event` and `No event`, in rows of about 40 to 90 seconds."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats import sadc_csv
from sadc_platform.engine.formats.labels import EVENT, NO_EVENT, Label
from sadc_platform.engine.formats.table import whole_seconds

SHORTEST_ROW_SECONDS, LONGEST_ROW_SECONDS = 40, 90
MOST_HOURS = 10_000

# A recording is drawn as one byte for each second.
_UNWATCHED, _QUIET, _EVENT = b"?", b".", b"E"


def write(labels: Sequence[Label]) -> bytes:
    by_file = defaultdict(list)
    for label in labels:
        by_file[label.file].append(label)
    if sum(max(label.end for label in rows) for rows in by_file.values()) > MOST_HOURS * 3600:
        raise BadInputError(f"These rows span more than {MOST_HOURS:,} hours. Process fewer recordings at a time.")
    gap = _UNWATCHED if any(label.limits_coverage for label in labels) else _QUIET
    return sadc_csv.write([row for file, rows in by_file.items() for row in _cut(_widen(_draw(rows, gap)), file)])


def _draw(labels: Sequence[Label], gap: bytes) -> bytearray:
    seconds = bytearray(gap * max(whole_seconds(label).stop for label in labels))
    for mark in (_QUIET, _EVENT):
        spans = [whole_seconds(label) for label in labels if (label.label == NO_EVENT) == (mark == _QUIET)]
        drawn_until = 0
        for span in sorted(spans, key=lambda span: span.start):
            _fill(seconds, max(span.start, drawn_until), span.stop, mark)
            drawn_until = max(drawn_until, span.stop)
    return seconds


def _widen(seconds: bytearray) -> bytearray:
    """Grow each short event evenly into the watched seconds round it."""
    widened = seconds.copy()
    for watched in re.finditer(rb"[.E]+", seconds):
        for event in re.compile(rb"E+").finditer(seconds, *watched.span()):
            if (lacking := SHORTEST_ROW_SECONDS - len(event[0])) > 0:
                start = max(min(event.start() - lacking // 2, watched.end() - SHORTEST_ROW_SECONDS), watched.start())
                _fill(widened, start, min(start + SHORTEST_ROW_SECONDS, watched.end()), _EVENT)
    return widened


def _fill(seconds: bytearray, start: int, stop: int, mark: bytes) -> None:
    seconds[start:stop] = mark * (stop - start)


def _cut(seconds: bytearray, file: str) -> Iterator[Label]:
    for run in re.finditer(rb"E+|\.+", seconds):
        name, length = EVENT if run[0].startswith(_EVENT) else NO_EVENT, len(run[0])
        count = math.ceil(length / LONGEST_ROW_SECONDS)
        edges = (run.start() + length * piece // count for piece in range(count + 1))
        yield from (Label(name, start, end, file) for start, end in pairwise(edges))
