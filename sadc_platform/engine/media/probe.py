"""What a recording's header says about it."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import INDEXED_FORMATS, open_recording, origin_seconds
from sadc_platform.engine.media.framing import is_chained_ogg, is_cut_off_riff

# These have no length in their header: FFmpeg guesses one from the first bit rate or the last timestamp.
GUESSED_LENGTH_FORMATS = ("mp3", "aac", "loas", "ac3", "eac3", "amr", "mpegts", "mpeg")

_SAME_LENGTH_SECONDS = 0.4


@dataclass(frozen=True)
class Picture:
    stream: int
    codec: str
    pixel_format: str
    frame_rate: Fraction
    end: float
    start: float = 0.0


@dataclass(frozen=True)
class Sound:
    track: int
    codec: str
    channels: int
    sample_rate: int
    end: float


@dataclass(frozen=True)
class Recording:
    """Lengths here are the header's claims, or 0 where it makes none. Only decoding gives the true one."""

    path: Path
    container: str
    origin: float
    duration: float
    sound: Sound
    picture: Picture | None
    needs_long_probe: bool = False
    is_chained: bool = False
    is_cut_off: bool = False

    @property
    def is_indexed(self) -> bool:
        return self.container in INDEXED_FORMATS and not self.is_chained

    @property
    def length_is_a_guess(self) -> bool:
        return self.container in GUESSED_LENGTH_FORMATS or self.is_chained


def probe(path: Path, *, track: int | None = None) -> Recording:
    """Describe a recording through one sound track: the one asked for, or else the one a player would choose."""
    with open_recording(path) as container:
        if all(stream.pix_fmt for stream in _moving_pictures(container)):
            return _describe(path, container, track, needs_long_probe=False)
    with open_recording(path, long_probe=True) as container:
        return _describe(path, container, track, needs_long_probe=True)


def _describe(path: Path, container: InputContainer, track: int | None, *, needs_long_probe: bool) -> Recording:
    return Recording(
        path=path,
        container=container.format.name.partition(",")[0],
        origin=origin_seconds(container),
        duration=(container.duration or 0) / av.time_base,
        sound=_sound(container, track),
        picture=_picture(container),
        needs_long_probe=needs_long_probe,
        is_chained=is_chained_ogg(path),
        is_cut_off=is_cut_off_riff(path),
    )


def _sound(container: InputContainer, track: int | None) -> Sound:
    streams = container.streams.audio
    if not streams:
        raise BadInputError("This file has no audio track. Moments are found from sound, so the recording needs some.")
    readable = [number for number, stream in enumerate(streams) if stream.codec_context and track in (None, number)]
    if not readable:
        raise BadInputError("The audio track is in a format that cannot be decoded.")
    track = max(readable, key=lambda number: Disposition.default in streams[number].disposition)
    stream = streams[track]
    return Sound(track, stream.codec.canonical_name, stream.channels, stream.sample_rate, _end(container, stream))


def _moving_pictures(container: InputContainer) -> list[av.VideoStream]:
    streams = container.streams.video
    return [stream for stream in streams if stream.codec_context and Disposition.attached_pic not in stream.disposition]


def _picture(container: InputContainer) -> Picture | None:
    for stream in _moving_pictures(container):
        if stream.pix_fmt:
            # A variable rate shows up as an absurd guessed rate; its average is the useful figure.
            rates = (stream.guessed_rate, stream.average_rate)
            rate = next((Fraction(rate) for rate in rates if rate and rate <= 60), Fraction(30))
            start = max(float((stream.start_time or 0) * (stream.time_base or 0)) - origin_seconds(container), 0.0)
            codec, end = stream.codec.canonical_name, _end(container, stream)
            return Picture(stream.index, codec, stream.pix_fmt, rate, end, start)
    return None


def _end(container: InputContainer, stream: Stream) -> float:
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin_seconds(container)
    whole = (container.duration or 0) / av.time_base
    # Matroska gives a track's own length only in a tag, which matters where the track stops well before the file.
    if tag := re.fullmatch(r"(\d{1,4}):(\d\d):(\d\d(?:\.\d+)?)", stream.metadata.get("DURATION", "")):
        tagged = int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3]) - origin_seconds(container)
        if 0 < tagged < whole - _SAME_LENGTH_SECONDS:
            return tagged
    return whole
