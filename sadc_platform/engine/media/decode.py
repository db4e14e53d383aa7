"""Stream a recording's sound at one rate, each block placed on the recording's own clock."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import av
from av.container import InputContainer

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.media.container import open_recording, open_section, read_only, read_packets, tick_seconds
from sadc_platform.engine.media.probe import CLOCK_TOLERANCE_SECONDS, Recording
from sadc_platform.engine.media.source import size_of

SAMPLE_RATE = 16_000
BLOCK_SECONDS = 4

# Decoders and the resampler need a run-up after a seek before they give what an unbroken pass would.
RUN_UP_SECONDS = 1.0

# A stream that jumps further than this has had its clock reset, and no time has really passed.
LONGEST_GAP_SECONDS = 600
LONGEST_OVERLAP_SECONDS = 0.1


@dataclass(frozen=True)
class SoundBlock:
    first_sample: int
    samples: FloatArray  # (2, samples)
    follows_a_break: bool = False

    @property
    def end_sample(self) -> int:
        return self.first_sample + int(self.samples.shape[1])


def decode_sound(
    recording: Recording, *, start_seconds: float = 0.0, rate: int = SAMPLE_RATE, strict: bool = False
) -> Iterator[SoundBlock]:
    """Yield stereo blocks from a little before `start_seconds` to the end. Missing sound leaves a gap.

    A packet that does not decode is passed over, or with `strict` raises `av.FFmpegError`.
    """
    with open_recording(recording.path) as container:
        stream = container.streams.audio[recording.sound.track]
        tick = tick_seconds(stream)
        stretch: _Stretch | None = None
        for frame in _frames(container, recording, start_seconds - RUN_UP_SECONDS, strict=strict):
            expected = stretch.end_seconds if stretch else 0.0
            seconds = expected if frame.pts is None else frame.pts * tick - recording.origin
            if stretch and abs(seconds - expected) <= CLOCK_TOLERANCE_SECONDS and stretch.append(frame):
                if stretch.holds_a_block:
                    yield from stretch.drain()
                continue
            if stretch:
                yield from stretch.drain(final=True)
            stretch = _Stretch(frame, seconds, rate, follows_a_break=stretch is not None)
        if stretch:
            yield from stretch.drain(final=True)


def _frames(
    container: InputContainer, recording: Recording, from_seconds: float, *, strict: bool
) -> Iterator[av.AudioFrame]:
    stream = container.streams.audio[recording.sound.track]
    first_tick = None
    if from_seconds > 0 and stream.time_base:
        first_tick = int((from_seconds + recording.origin) / stream.time_base)
        if recording.is_indexed:
            # Seeking past the end of a cut-off file fails; reading on from the start gives the same answer.
            with suppress(av.FFmpegError):
                container.seek(int((from_seconds + recording.origin - RUN_UP_SECONDS) * av.time_base))
    read_only(container, stream)
    packets = _spliced_packets(recording) if recording.splices else read_packets(container, stream)
    for packet in packets if recording.is_indexed else _without_resets(packets, float(stream.time_base or 1)):
        if first_tick is not None and packet.pts is not None and packet.pts < first_tick:
            continue
        try:
            yield from packet.decode()
        except av.FFmpegError:
            if strict:
                raise


def _spliced_packets(recording: Recording) -> Iterator["av.Packet[Any]"]:
    """Read each section of a joined stream as a file of its own, so that it gets the decoder that it needs."""
    for start, end in pairwise([0, *recording.splices, size_of(recording.path)]):
        with suppress(av.FFmpegError), open_section(recording.path, start, end) as section:
            if streams := [stream for stream in section.streams.audio if stream.codec_context]:
                stream = streams[min(recording.sound.track, len(streams) - 1)]
                read_only(section, stream)
                yield from read_packets(section, stream)


def _without_resets(packets: Iterator["av.Packet[Any]"], tick: float) -> Iterator["av.Packet[Any]"]:
    """Make timestamps run on where a stream's clock starts again, as it does where two files were joined."""
    offset, expected = 0, None
    for packet in packets:
        if (ticks := packet.pts) is not None:
            jump = 0 if expected is None else ticks + offset - expected
            if not -LONGEST_OVERLAP_SECONDS < jump * tick < LONGEST_GAP_SECONDS:
                offset -= jump
            packet.pts = ticks + offset
            expected = ticks + offset + (packet.duration or 0)
        yield packet


class _Stretch:
    """Unbroken sound in one format. Frames are pooled, since resampling them one by one costs more than decoding."""

    def __init__(self, frame: av.AudioFrame, seconds: float, out_rate: int, *, follows_a_break: bool) -> None:
        self._follows_a_break = follows_a_break
        self._rate = frame.sample_rate
        self._pool = av.AudioFifo()
        # A short filter is faster, and good enough for measuring but not for listening.
        options = {"filter_size": "12" if out_rate == SAMPLE_RATE else "32"}
        self._resampler = av.AudioResampler("fltp", "stereo", out_rate, options=options)
        first = round(seconds * self._rate)
        # Begin on a sample that both rates share, so the output does not depend on where decoding began.
        self._to_skip = -first % (self._rate // math.gcd(self._rate, out_rate))
        self._next_sample = (first + self._to_skip) * out_rate // self._rate
        self.end_seconds = seconds
        self.holds_a_block = False
        self.append(frame)

    def append(self, frame: av.AudioFrame) -> bool:
        """Take a frame, unless its rate or channels differ from this stretch's."""
        frame.pts = None
        if frame.sample_rate != self._rate:
            return False
        try:
            self._pool.write(frame)
        except ValueError:
            return False
        self.end_seconds += frame.samples / self._rate
        self.holds_a_block = self._pool.samples >= BLOCK_SECONDS * self._rate
        return True

    def drain(self, *, final: bool = False) -> Iterator[SoundBlock]:
        if self._to_skip:
            self._pool.read(self._to_skip, partial=True)
            self._to_skip = 0
        resampled = []
        # Damage can decode as channels that cannot be mixed to stereo. That leaves a gap, like any bad packet.
        with suppress(av.FFmpegError):
            if pooled := self._pool.read():
                pooled.pts = None
                resampled += self._resampler.resample(pooled)
            if final:
                resampled += self._resampler.resample(None)
        for frame in resampled:
            block = SoundBlock(
                self._next_sample, frame.to_ndarray().astype("float32", copy=False), self._follows_a_break
            )
            self._next_sample = block.end_sample
            yield block
