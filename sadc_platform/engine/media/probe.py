"""What a recording's header says about it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from itertools import islice

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import (
    INDEXED_FORMATS,
    open_recording,
    origin_seconds,
    read_packets,
    tick_seconds,
)
from sadc_platform.engine.media.framing import is_chained_ogg, is_cut_off_riff, sound_packet_seconds
from sadc_platform.engine.media.source import Source
from sadc_platform.engine.media.splices import find_splices

# These have no length in their header: FFmpeg guesses one from the first bit rate or the last timestamp.
GUESSED_LENGTH_FORMATS = ("mp3", "aac", "loas", "ac3", "eac3", "amr", "mpegts", "mpeg")

# Timestamps are rounded by some containers; only a larger difference is a real gap.
CLOCK_TOLERANCE_SECONDS = 0.03

_SAME_LENGTH_SECONDS = 0.4
_PACKETS_LOOKED_AT = 2000

# FFmpeg's numbers, which are those of ITU-T H.273.
_UNNAMED_COLOUR_MATRIX = 2
_HDR_TRANSFERS = (16, 18)

_ROTATING_FORMATS = ("mov", "matroska")
_PACKETS_TO_A_KEYFRAME = 600
_LONGEST_REORDERING_SECONDS = 0.5


@dataclass(frozen=True)
class Picture:
    """`width` and `height` are as shown: upright, in square pixels. `setup` is what its decoder starts from."""

    stream: int
    codec: str
    pixel_format: str
    frame_rate: Fraction
    end: float
    start: float
    width: int
    height: int
    rotation: int
    setup: bytes
    names_its_colours: bool
    is_hdr: bool
    has_open_gops: bool = False

    @property
    def is_plain_h264(self) -> bool:
        return self.codec == "h264" and self.pixel_format in ("yuv420p", "yuvj420p")

    @property
    def suits_browsers(self) -> bool:
        """Chromium stops with an error on a seek to a keyframe whose neighbours need earlier frames."""
        return self.is_plain_h264 and not self.has_open_gops


@dataclass(frozen=True)
class Sound:
    track: int
    codec: str
    channels: int
    sample_rate: int
    end: float
    setup: bytes
    is_default: bool
    # Known only for AAC or MP3 in an MP4, the one kind with gaps that a browser might be given unconverted.
    has_gaps: bool


@dataclass(frozen=True)
class Recording:
    """Lengths here are the header's claims, or 0 where it makes none. Only decoding gives the true one."""

    path: Source
    container: str
    origin: float
    duration: float
    sound: Sound
    picture: Picture | None
    needs_long_probe: bool = False
    is_chained: bool = False
    is_cut_off: bool = False
    # Byte offsets at which the sound changes codec or id.
    splices: tuple[int, ...] = ()
    # By the camera's clock, which may be wrong and may be local time.
    created: datetime | None = None

    @property
    def is_indexed(self) -> bool:
        return self.container in INDEXED_FORMATS and not self.is_chained

    @property
    def length_is_a_guess(self) -> bool:
        return self.container in GUESSED_LENGTH_FORMATS or self.is_chained


def probe(path: Source, *, track: int | None = None) -> Recording:
    """Describe a recording through one sound track: the one asked for, or else the one a player would choose."""
    with open_recording(path) as container:
        if all(stream.pix_fmt for stream in _moving_pictures(container)):
            return _describe(path, container, track, needs_long_probe=False)
    with open_recording(path, long_probe=True) as container:
        return _describe(path, container, track, needs_long_probe=True)


def _describe(path: Source, container: InputContainer, track: int | None, *, needs_long_probe: bool) -> Recording:
    kind, sound = _kind(container), _sound(container, track)
    return Recording(
        path=path,
        container=kind,
        origin=origin_seconds(container),
        duration=(container.duration or 0) / av.time_base,
        sound=sound,
        picture=_picture(container),
        needs_long_probe=needs_long_probe,
        is_chained=is_chained_ogg(path),
        is_cut_off=is_cut_off_riff(path),
        splices=find_splices(path, container.streams.audio[sound.track].id) if kind == "mpegts" else (),
        created=_created(container),
    )


def _kind(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _created(container: InputContainer) -> datetime | None:
    # An iPhone rewrites the usual tag when it exports a video, and keeps the time of filming in its own.
    for tag in ("com.apple.quicktime.creationdate", "creation_time"):
        with suppress(ValueError):
            created = datetime.fromisoformat(container.metadata.get(tag, ""))
            return created if created.tzinfo else created.replace(tzinfo=UTC)
    return None


def _sound(container: InputContainer, track: int | None) -> Sound:
    streams = container.streams.audio
    if not streams:
        raise BadInputError("This file has no audio track. Moments are found from sound, so the recording needs some.")
    if track is not None and not 0 <= track < len(streams):
        raise BadInputError(f"This file has no audio track {track + 1}. It has {len(streams)}.")
    readable = [number for number, stream in enumerate(streams) if stream.codec_context and track in (None, number)]
    if not readable:
        raise BadInputError("The audio track is in a format that cannot be decoded.")
    track = max(readable, key=lambda number: Disposition.default in streams[number].disposition)
    stream = streams[track]
    codec, setup = stream.codec.canonical_name, stream.codec_context.extradata or b""
    is_default = stream is max(streams, key=lambda each: Disposition.default in each.disposition)
    has_gaps = _kind(container) == "mov" and codec in ("aac", "mp3") and _has_gaps(stream)
    end = _end(container, stream)
    return Sound(track, codec, stream.channels, stream.sample_rate, end, setup, is_default, has_gaps)


def _has_gaps(stream: av.AudioStream) -> bool:
    """Say whether the index has packets other than back to back. A gap shifts all that follow, so a few show it."""
    entries, tick = stream.index_entries, tick_seconds(stream)
    step = float(sound_packet_seconds([entry.timestamp * tick for entry in entries[:100]], stream.sample_rate or 1))
    numbers = [*range(0, len(entries), len(entries) // _PACKETS_LOOKED_AT + 1), *range(len(entries))[-1:]]
    drifts = [entries[number].timestamp * tick - number * step for number in numbers]
    return any(abs(drift - drifts[0]) > CLOCK_TOLERANCE_SECONDS for drift in drifts)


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
            return _describe_picture(container, stream, rate, start)
    return None


def _describe_picture(container: InputContainer, stream: av.VideoStream, rate: Fraction, start: float) -> Picture:
    decoder = stream.codec_context
    size = round(stream.width * (stream.sample_aspect_ratio or 1)), stream.height
    as_stored = Picture(
        stream=stream.index,
        codec=stream.codec.canonical_name,
        pixel_format=stream.pix_fmt or "",
        frame_rate=rate,
        end=_end(container, stream),
        start=start,
        width=size[0],
        height=size[1],
        rotation=0,
        setup=decoder.extradata or b"",
        names_its_colours=decoder.colorspace != _UNNAMED_COLOUR_MATRIX,
        is_hdr=decoder.color_trc in _HDR_TRANSFERS,
    )
    rotation = _rotation(container, stream) if _kind(container) in _ROTATING_FORMATS else 0
    width, height = size[::-1] if rotation % 180 == 90 else size
    has_open_gops = as_stored.is_plain_h264 and _has_open_gops(container, stream)
    return replace(as_stored, width=width, height=height, rotation=rotation, has_open_gops=has_open_gops)


def _has_open_gops(container: InputContainer, stream: av.VideoStream) -> bool:
    """Say whether, near the start, a frame is stored after a keyframe and shown just before it."""
    keyframe_time, tick = -math.inf, tick_seconds(stream)
    for packet in islice(read_packets(container, stream), _PACKETS_TO_A_KEYFRAME):
        if packet.pts is not None:
            if packet.is_keyframe:
                keyframe_time = packet.pts * tick
            elif 0 < keyframe_time - packet.pts * tick < _LONGEST_REORDERING_SECONDS:
                return True
    return False


def _rotation(container: InputContainer, stream: av.VideoStream) -> int:
    """PyAV gives the rotation only with a decoded frame."""
    packets = islice(read_packets(container, stream), _PACKETS_TO_A_KEYFRAME)
    with suppress(av.FFmpegError):
        if keyframe := next((packet for packet in packets if packet.is_keyframe), None):
            # A fresh packet, since the frame of one that an edit list hides would be dropped.
            for packet in (av.Packet(bytes(keyframe)), None):
                for frame in stream.codec_context.decode(packet):
                    return frame.rotation % 360
    return 0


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
