"""The times at which a clip can start without being encoded again."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from sadc_platform.engine.media.container import open_recording, read_only, read_packets, tick_seconds
from sadc_platform.engine.media.decode import LONGEST_GAP_SECONDS
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.spans import Span

# Times pass through browsers and forms, which round them.
_SAME_TIME_SECONDS = 0.015
# Many files open with a few hundredths of a second of sound before their first frame.
_OPENING_SECONDS = 0.1
# An index gives decoding times, which run a little ahead of the times shown.
_LONGEST_DELAY_SECONDS = 1

_IDR_SLICE = 5
_START_CODE = b"\x00\x00\x01"


def keyframe_times(recording: Recording, *, within: Sequence[Span] | None = None) -> list[float]:
    """Return the rising times from which the picture decodes with nothing before them.

    There are none where the picture could not be copied anyway. With `within`, those outside it may be left out.
    """
    if recording.picture is None or not recording.picture.is_plain_h264:
        return []
    with open_recording(recording.path, long_probe=recording.needs_long_probe) as container:
        stream = container.streams[recording.picture.stream]
        read_only(container, stream)
        tick, is_length_prefixed = tick_seconds(stream), recording.picture.setup.startswith(b"\x01")
        times = {
            round(packet.pts * tick - recording.origin, 6)
            for packet in _likely_keyframes(container, stream, recording, within)
            if packet.pts is not None and packet.is_keyframe and _is_idr(bytes(packet), is_length_prefixed)
        }
    return sorted(max(time, 0.0) for time in times if time > -0.001)


def keyframe_at(keyframes: Sequence[float], start: float) -> float | None:
    """Return the keyframe that a clip starting at `start` sits on, if it sits on one."""
    after = bisect_left(keyframes, start - _SAME_TIME_SECONDS)
    if after < len(keyframes) and keyframes[after] <= max(start + _SAME_TIME_SECONDS, _OPENING_SECONDS):
        return keyframes[after]
    return None


def _likely_keyframes(
    container: InputContainer, stream: Stream, recording: Recording, within: Sequence[Span] | None
) -> Iterator["av.Packet[Any]"]:
    """Yield the packets that the index lists, and all those past its end, since a live recording has only a stub."""
    tick, places = tick_seconds(stream), []
    if recording.is_indexed:
        # Matroska's index is read by the first seek.
        with suppress(av.FFmpegError):
            container.seek(0)
        places = [entry.timestamp for entry in stream.index_entries if entry.is_keyframe]
    for ticks in places:
        if ticks == places[-1] or _is_near(ticks * tick - recording.origin, within):
            # The index of a cut-off file lists packets that are not there.
            with suppress(av.FFmpegError):
                container.seek(ticks, stream=stream, backward=False)
                yield from islice(read_packets(container, stream), 1)
    last_wanted = math.inf if within is None else max((end for _, end in within), default=0) + _OPENING_SECONDS
    yield from takewhile(
        lambda packet: (packet.dts or 0) * tick - recording.origin <= last_wanted, _until_a_reset(container, stream)
    )


def _is_near(seconds: float, spans: Sequence[Span] | None) -> bool:
    return spans is None or any(
        start - _LONGEST_DELAY_SECONDS <= seconds <= end + _OPENING_SECONDS for start, end in spans
    )


def _until_a_reset(container: InputContainer, stream: Stream) -> Iterator["av.Packet[Any]"]:
    """Past a place where the clock starts again, a packet's timestamp is no longer its time in the recording."""
    previous = None
    for packet in read_packets(container, stream):
        if packet.dts is not None:
            if previous is not None and not 0 <= (packet.dts - previous) * tick_seconds(stream) < LONGEST_GAP_SECONDS:
                return
            previous = packet.dts
        yield packet


def _is_idr(units: bytes, is_length_prefixed: bool) -> bool:
    """Tell a true restart from an open-GOP keyframe, after which frames still refer to earlier ones."""
    if not is_length_prefixed:
        return any(unit and unit[0] & 0x1F == _IDR_SLICE for unit in units.split(_START_CODE))
    position = 0
    while position + 4 < len(units):
        if units[position + 4] & 0x1F == _IDR_SLICE:
            return True
        position += 4 + int.from_bytes(units[position : position + 4])
    return False
