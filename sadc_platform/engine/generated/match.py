"""Write a generated match to a file."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import av

from sadc_platform.engine.generated.picture import picture_frames
from sadc_platform.engine.generated.script import Script
from sadc_platform.engine.generated.sound import sound_blocks
from sadc_platform.engine.media.container import file_url
from sadc_platform.engine.progress import Progress, ignore_progress

FRAME_RATE = 25

# A longer match repeats its picture, which would otherwise take most of an hour to draw and encode.
LONGEST_PICTURE_SECONDS = 240


def write_match(
    script: Script,
    out: Path,
    *,
    size: tuple[int, int] | None = (640, 360),
    picture_bit_rate: int | None = None,
    sample_rate: int = 48_000,
    progress: Progress = ignore_progress,
) -> None:
    """Write an MP4 with AAC sound and, unless `size` is None, H.264 picture."""
    with av.open(file_url(out), "w", format="mp4", options={"movflags": "+faststart"}) as file:
        streams = []
        if size:
            options = {"preset": "superfast", "g": str(2 * FRAME_RATE)}
            if picture_bit_rate:
                options |= dict.fromkeys(("b", "minrate", "maxrate", "bufsize"), str(picture_bit_rate))
                options["nal-hrd"] = "cbr"
            picture = file.add_stream("libx264", FRAME_RATE, options, width=size[0], height=size[1], pix_fmt="yuv420p")
            picture.thread_type = "FRAME"
            streams.append(_picture_packets(script, picture, size))
        sound = file.add_stream("aac", sample_rate, {"aac_coder": "fast", "b": "128k"}, layout="stereo")
        streams.append(_sound_packets(script, sound, sample_rate))
        file.start_encoding()
        for packet in heapq.merge(*streams, key=_seconds):
            progress(max(_seconds(packet), 0) / script.duration)
            file.mux(packet)


def _seconds(packet: "av.Packet[Any]") -> float:
    return (packet.dts or 0) * float(packet.time_base or 0)


def _sound_packets(script: Script, stream: av.AudioStream, sample_rate: int) -> Iterator["av.Packet[Any]"]:
    written = 0
    for block in sound_blocks(script, sample_rate):
        frame = av.AudioFrame.from_ndarray(block.astype("float32", copy=False), "fltp", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = sample_rate, Fraction(1, sample_rate), written
        written += frame.samples
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _picture_packets(script: Script, stream: av.VideoStream, size: tuple[int, int]) -> Iterator["av.Packet[Any]"]:
    total = round(script.duration * FRAME_RATE)
    drawn = min(total, LONGEST_PICTURE_SECONDS * FRAME_RATE)

    def encoded() -> Iterator["av.Packet[Any]"]:
        for number, image in enumerate(picture_frames(script, size, FRAME_RATE, drawn)):
            frame = av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call]
            frame.time_base, frame.pts = Fraction(1, FRAME_RATE), number
            yield from stream.encode(frame)
        yield from stream.encode(None)

    if drawn == total:
        yield from encoded()
        return
    loop = [(bytes(packet), packet.pts or 0, packet.dts or 0, packet.is_keyframe) for packet in encoded()]
    for offset in count(0, drawn):
        for payload, shown, decoded, is_keyframe in loop:
            if offset + shown >= total:
                return
            packet: av.Packet[Any] = av.Packet(payload)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, FRAME_RATE), is_keyframe
            packet.pts, packet.dts, packet.duration = offset + shown, offset + decoded, 1
            yield packet
