"""The one way to open a user's recording."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import av
from av.container import InputContainer
from av.stream import Discard, Stream

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.source import Source

# These record their length and the place of each packet, so a seek lands where it says.
INDEXED_FORMATS = ("mov", "matroska", "wav", "w64", "aiff", "caf", "flac", "ogg", "mxf")
STREAMED_FORMATS = ("mpegts", "mpeg", "avi", "flv", "asf", "dv", "mp3", "aac", "loas", "ac3", "eac3", "amr")

# Only for picking recordings out of a folder. What a file is, is decided by its content.
RECORDING_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".mxf", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob"),
    *(".avi", ".flv", ".wmv", ".asf", ".dv", ".ogv", ".m4a", ".mka", ".wav", ".w64", ".aif", ".aiff", ".caf"),
    *(".flac", ".ogg", ".oga", ".opus", ".wma", ".mp3", ".mp2", ".aac", ".ac3", ".eac3", ".amr"),
)

# Playlists and other formats that name further files or addresses are left off this list on purpose.
INPUT_OPTIONS = {"format_whitelist": ",".join(INDEXED_FORMATS + STREAMED_FORMATS), "protocol_whitelist": "file"}

# By default FFmpeg searches only 64 KB of a damaged transport stream for the next packet.
TRANSPORT_STREAM_OPTIONS = {"resync_size": str(2**31 - 1)}

# Far enough to reach the first keyframe of a stream that starts between two.
LONG_PROBE_OPTIONS = {"analyzeduration": str(30 * av.time_base), "probesize": str(100_000_000)}


def file_url(path: Path) -> str:
    """Name a file so that FFmpeg cannot take a colon or a leading dash in it for anything else."""
    return f"file:{path.absolute()}"


def open_recording(path: Source, *, long_probe: bool = False) -> InputContainer:
    options = INPUT_OPTIONS | TRANSPORT_STREAM_OPTIONS | (LONG_PROBE_OPTIONS if long_probe else {})
    here = path if isinstance(path, Path) else path.fetched()
    try:
        return av.open(file_url(here) if here else path.open("rb"), "r", options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise BadInputError(why_unreadable(path)) from error


class _Section(io.RawIOBase):
    """A range of a file's bytes, which reads as if it were the whole file."""

    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self._file, self._start, self._size = file, start, end - start
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.tell() - self._start

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        base = {os.SEEK_SET: 0, os.SEEK_CUR: self.tell(), os.SEEK_END: self._size}[whence]
        return self._file.seek(self._start + base + offset) - self._start

    def read(self, size: int | None = -1, /) -> bytes:
        left = max(self._size - self.tell(), 0)
        return self._file.read(left if size is None or size < 0 else min(size, left))


@contextmanager
def open_section(path: Source, start: int, end: int) -> Iterator[InputContainer]:
    """Open a range of a transport stream's bytes as a stream of its own."""
    options = INPUT_OPTIONS | TRANSPORT_STREAM_OPTIONS
    with (
        path.open("rb") as file,
        av.open(
            _Section(file, start, end), "r", format="mpegts", options=options, metadata_errors="replace"
        ) as container,
    ):
        yield container


def read_only(container: InputContainer, stream: Stream) -> None:
    """Let FFmpeg pass over the other streams' packets without reading them."""
    for other in container.streams:
        other.discard = Discard.default if other.index == stream.index else Discard.all


def tick_seconds(stream: Stream) -> float:
    return float(stream.time_base or 0)


def read_packets(container: InputContainer, stream: Stream) -> Iterator["av.Packet[Any]"]:
    """Yield a stream's packets for as far as the file can be read."""
    # A recording that was cut off ends in a broken packet. PyAV raises IndexError after the last packet if a stream
    # appeared part-way through, as one does when damage alters a packet's id.
    with suppress(av.InvalidDataError, av.EOFError, IndexError):
        while True:
            # FFmpeg asks to be called again each time it has passed over a long stretch of damage.
            with suppress(av.BlockingIOError):
                yield from container.demux(stream)
                return


def origin_seconds(container: InputContainer) -> float:
    """Return the timestamp that counts as zero for picture, sound and cuts alike."""
    return (container.start_time or 0) / av.time_base


def why_unreadable(path: Source) -> str:
    with path.open("rb") as file:
        opening = file.read(16)
    if not opening:
        return "The file is empty."
    if opening.startswith(b"%PDF"):
        return "This is a PDF document, not a video or sound recording."
    if opening.startswith((b"#EXTM3U", b"ffconcat", b"[playlist]")):
        return "This is a playlist that names other files, not a recording. Use the recording itself."
    if opening[4:8] == b"ftyp":
        return (
            "This MP4 or MOV file is damaged or has no index, as when a recording or a copy is cut off. "
            "Copy it again, or repair it in the camera."
        )
    return "This is not a video or sound recording that can be read. MP4, MOV, MKV, TS, MP3, M4A and WAV all work."
