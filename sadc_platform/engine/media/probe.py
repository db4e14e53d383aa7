"""What a recording's header says about it."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import INDEXED_FORMATS, open_recording, origin_seconds

# These have no length in their header: FFmpeg guesses one from the first bit rate or the last timestamp.
GUESSED_LENGTH_FORMATS = ("mp3", "aac", "loas", "ac3", "eac3", "amr", "mpegts", "mpeg")


@dataclass(frozen=True)
class Picture:
    stream: int
    codec: str
    pixel_format: str
    frame_rate: Fraction
    end: float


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

    @property
    def is_indexed(self) -> bool:
        return self.container in INDEXED_FORMATS

    @property
    def length_is_a_guess(self) -> bool:
        return self.container in GUESSED_LENGTH_FORMATS


def probe(path: Path, *, track: int | None = None) -> Recording:
    """Describe a recording through one sound track: the one asked for, or else the one a player would choose."""
    with open_recording(path) as container:
        return Recording(
            path=path,
            container=container.format.name.partition(",")[0],
            origin=origin_seconds(container),
            duration=(container.duration or 0) / av.time_base,
            sound=_sound(container, track),
            picture=_picture(container),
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


def _picture(container: InputContainer) -> Picture | None:
    for stream in container.streams.video:
        if stream.codec_context and stream.pix_fmt and Disposition.attached_pic not in stream.disposition:
            # A variable rate shows up as an absurd guessed rate; its average is the useful figure.
            rates = (stream.guessed_rate, stream.average_rate)
            rate = next((Fraction(rate) for rate in rates if rate and rate <= 60), Fraction(30))
            return Picture(stream.index, stream.codec.canonical_name, stream.pix_fmt, rate, _end(container, stream))
    return None


def _end(container: InputContainer, stream: Stream) -> float:
    if not (stream.duration and stream.time_base):
        return (container.duration or 0) / av.time_base
    return float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin_seconds(container)
