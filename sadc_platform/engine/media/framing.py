"""What a file's outer structure shows and FFmpeg does not report."""

import os
import statistics
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from sadc_platform.engine.media.source import Source, size_of

# Programs that write to a pipe cannot go back to fill in a size, and leave one near a 32-bit limit, or zero.
_UNKNOWN_RIFF_SIZES = (range(1), range(2**31 - 2**16, 2**31 + 2**16), range(2**32 - 2**16, 2**32))

# Some programs count the header in the size, or leave off the padding.
_RIFF_SLACK_BYTES = 64
# A long AVI has one for each gigabyte.
_MOST_RIFF_CHUNKS = 10_000

# What a packet of AAC or MP3 can hold, the usual one first.
_PACKET_SAMPLES = (1024, 2048, 960, 1152, 576)

_OGG_HEADER_BYTES = 27
_OGG_OPENS_A_STREAM = 2


def is_cut_off_riff(path: Source) -> bool:
    """Say whether a WAV or AVI file is smaller than it claims. A long AVI is several RIFF chunks in a row."""
    with path.open("rb") as file:
        for _ in range(_MOST_RIFF_CHUNKS):
            header = file.read(8)
            size = int.from_bytes(header[4:], "little")
            if not header.startswith(b"RIFF") or any(size in sizes for sizes in _UNKNOWN_RIFF_SIZES):
                break
            file.seek(size + size % 2, os.SEEK_CUR)
        return file.tell() > size_of(path) + _RIFF_SLACK_BYTES


def is_chained_ogg(path: Source) -> bool:
    """Say whether a new stream opens part-way through an Ogg file, with a clock of its own."""
    has_begun = False
    with path.open("rb") as file:
        while len(header := file.read(_OGG_HEADER_BYTES)) == _OGG_HEADER_BYTES and header.startswith(b"OggS"):
            if not header[5] & _OGG_OPENS_A_STREAM:
                has_begun = True
            elif has_begun:
                return True
            file.seek(sum(file.read(header[-1])), os.SEEK_CUR)
    return False


def sound_packet_seconds(times: Sequence[float], sample_rate: int) -> Fraction:
    """Return how long each packet of AAC or MP3 truly lasts, from the rounded times of some in a row."""
    usual = statistics.median([later - earlier for earlier, later in pairwise(times)] or [0]) * sample_rate
    samples = min(_PACKET_SAMPLES, key=lambda samples: abs(samples - usual) if usual else 0)
    return Fraction(samples, sample_rate)
