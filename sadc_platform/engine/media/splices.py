"""Find where a transport stream's sound changes codec or id, as it does where unlike files were joined.

FFmpeg opens one decoder for the whole file, so it hears nothing after such a place.
"""

import mmap
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

# Reading every table would mean reading the whole file. A change that is undone between two looks is missed.
_LOOKS = 128
_LONGEST_SEARCH_BYTES = 4_000_000
_TABLES_IN_A_ROUND = 8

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


def find_splices(path: Path, stream_id: int) -> tuple[int, ...]:
    """Return the byte offsets from which the sound that opens as `stream_id` is stored in another way."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        opening = list(islice(_tables(content, 0), _TABLES_IN_A_ROUND))
        if len({table.programme for table in opening}) != 1 or stream_id not in opening[0].kinds_by_id:
            return ()
        table, splices = opening[0], []
        place = list(table.kinds_by_id).index(stream_id)
        while changed := _next_change(content, table, stream_id):
            table, ids = changed, list(changed.kinds_by_id)
            stream_id = ids[min(place, len(ids) - 1)]
            splices.append(table.position)
    return tuple(splices)


def _next_change(content: mmap.mmap, current: _Table, stream_id: int) -> _Table | None:
    def has_changed(position: int) -> bool:
        table = next(_tables(content, position), current)
        return table.kinds_by_id.get(stream_id) != current.kinds_by_id[stream_id]

    step = len(content) // _LOOKS + 1
    for position in range(current.position + step, len(content), step):
        if has_changed(position):
            first = bisect_left(range(position), True, lo=position - step, key=has_changed)
            return next(_tables(content, first))
    return None


def _tables(content: mmap.mmap, start: int) -> Iterator[_Table]:
    while (found := content.find(_TABLE_OPENING, start, start + _LONGEST_SEARCH_BYTES)) >= 0:
        start = found + 1
        section = content[start : start + 3 + int.from_bytes(content[start + 2 : start + 3])]
        # MPEG's checksum is zlib's with the bits of each byte reversed.
        if zlib.crc32(section.translate(_BITS_REVERSED)) == 0xFFFFFFFF and (kinds_by_id := _streams(section)):
            yield _Table(max(found - _PACKET_HEADER_BYTES, 0), section[3:5], kinds_by_id)


def _streams(section: bytes) -> dict[int, int]:
    kinds_by_id, at = {}, 12 + (int.from_bytes(section[10:12]) & 0xFFF)
    while at + 5 <= len(section) - _CHECKSUM_BYTES:
        kinds_by_id[int.from_bytes(section[at + 1 : at + 3]) & 0x1FFF] = section[at]
        at += 5 + (int.from_bytes(section[at + 3 : at + 5]) & 0xFFF)
    return kinds_by_id
