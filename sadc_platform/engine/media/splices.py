"""Find where a transport stream's sound changes codec or id, as it does where unlike files were joined.

FFmpeg opens one decoder for the whole file, so it hears nothing after such a place.
"""

import os
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.source import Source

# Reading every table would mean reading the whole file. A change that is undone between two looks is missed.
_LOOKS = 128
_LONGEST_SEARCH_BYTES = 4_000_000
_TABLES_IN_A_ROUND = 8
_READ_BYTES = 2**16
_LONGEST_TABLE_BYTES = 260
# By chance, sound and picture hold a table's opening once in 16 MB.
_MOST_FALSE_OPENINGS = 100
MOST_SPLICES = 200

_TABLE_OPENING = b"\x00\x02\xb0"
_PACKET_HEADER_BYTES = 4
_CHECKSUM_BYTES = 4
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True)
class _Table:
    """A programme map, which a stream repeats several times a second."""

    position: int
    programme: bytes
    kinds_by_id: dict[int, int]


def find_splices(path: Source, stream_id: int) -> tuple[int, ...]:
    """Return the byte offsets from which the sound that opens as `stream_id` is stored in another way."""
    with path.open("rb") as file:
        opening = list(islice(_tables(file, 0), _TABLES_IN_A_ROUND))
        if len({table.programme for table in opening}) != 1 or stream_id not in opening[0].kinds_by_id:
            return ()
        table, splices = opening[0], []
        place = list(table.kinds_by_id).index(stream_id)
        while changed := _next_change(file, table, stream_id):
            table, ids = changed, list(changed.kinds_by_id)
            stream_id = ids[min(place, len(ids) - 1)]
            splices.append(table.position)
            if len(splices) > MOST_SPLICES:
                raise BadInputError(
                    f"The sound changes its format more than {MOST_SPLICES} times. Convert the file to MP4 first."
                )
    return tuple(splices)


def _next_change(file: IO[bytes], current: _Table, stream_id: int) -> _Table | None:
    def has_changed(position: int) -> bool:
        table = next(_tables(file, position), current)
        return table.kinds_by_id.get(stream_id) != current.kinds_by_id[stream_id]

    size = file.seek(0, os.SEEK_END)
    step = size // _LOOKS + 1
    for position in range(current.position + step, size, step):
        if has_changed(position):
            first = bisect_left(range(position), True, lo=position - step, key=has_changed)
            return next(_tables(file, first))
    return None


def _tables(file: IO[bytes], start: int) -> Iterator[_Table]:
    last_found, false_openings = start, 0
    while start < last_found + _LONGEST_SEARCH_BYTES:
        file.seek(start)
        if not (content := file.read(_READ_BYTES + _LONGEST_TABLE_BYTES)):
            return
        at = 0
        while at := content.find(_TABLE_OPENING, at, _READ_BYTES + len(_TABLE_OPENING) - 1) + 1:
            last_found = start + at - 1
            section = content[at : at + 3 + int.from_bytes(content[at + 2 : at + 3])]
            # MPEG's checksum is zlib's with the bits of each byte reversed.
            if zlib.crc32(section.translate(_BITS_REVERSED)) == 0xFFFFFFFF and (kinds_by_id := _streams(section)):
                yield _Table(max(last_found - _PACKET_HEADER_BYTES, 0), section[3:5], kinds_by_id)
            elif (false_openings := false_openings + 1) > _MOST_FALSE_OPENINGS:
                return
        start += _READ_BYTES


def _streams(section: bytes) -> dict[int, int]:
    kinds_by_id, at = {}, 12 + (int.from_bytes(section[10:12]) & 0xFFF)
    while at + 5 <= len(section) - _CHECKSUM_BYTES:
        kinds_by_id[int.from_bytes(section[at + 1 : at + 3]) & 0x1FFF] = section[at]
        at += 5 + (int.from_bytes(section[at + 3 : at + 5]) & 0xFFF)
    return kinds_by_id
