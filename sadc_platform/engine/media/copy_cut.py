"""Join clips of one recording without encoding them again: lossless, and as fast as the disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Stream

from sadc_platform.engine.clips import LARGEST_SHIFT_SECONDS, Clip
from sadc_platform.engine.media.container import file_url, open_recording, read_packets
from sadc_platform.engine.media.playback import is_plain_h264
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.progress import Progress

_ROUNDING_SECONDS = 0.001
_LARGEST_TRIM_SECONDS = 1
_IDR_SLICE = 5


@dataclass(frozen=True)
class _Placed:
    """The packets of one stream that one clip takes, from each one's old timestamp to its new one."""

    clip: Clip
    new_ticks: dict[int, int]


def can_copy(recording: Recording) -> bool:
    return (
        recording.container in ("mov", "matroska")
        and recording.sound.codec == "aac"
        and recording.sound.channels <= 2
        and (recording.picture is None or is_plain_h264(recording.picture))
    )


def clean_starts(container: InputContainer, recording: Recording, near_seconds: float) -> list[float]:
    """Return the times nearby from which the picture decodes with nothing before them."""
    if recording.picture is None:
        return []
    around = Clip(near_seconds - LARGEST_SHIFT_SECONDS, near_seconds + LARGEST_SHIFT_SECONDS)
    packets = _packets(container, container.streams[recording.picture.stream], recording, around)
    return [seconds for packet, seconds in packets if seconds >= -_ROUNDING_SECONDS and _is_idr(packet)]


def copy_clips(
    recording: Recording, clips: Sequence[Clip], out: Path, *, comment: str, progress: Progress
) -> list[Clip]:
    """Write the clips as one MP4 and return them as cut, or return none if they cannot be copied faithfully."""
    with open_recording(recording.path) as source:
        sound = source.streams.audio[recording.sound.track]
        plans: dict[Stream, list[_Placed] | None] = {}
        if recording.picture:
            picture = source.streams[recording.picture.stream]
            plans[picture] = placed = _place_picture(source, picture, recording, clips)
            clips = [each.clip for each in placed or ()]
        plans[sound] = _place_sound(source, sound, recording, clips)
        complete = {stream: plan for stream, plan in plans.items() if plan}
        if len(complete) < len(plans):
            return []
        with av.open(file_url(out), "w", format="mp4", options={"movflags": "+faststart"}) as reel:
            reel.metadata["comment"] = comment
            targets = {stream: reel.add_stream_from_template(stream) for stream in complete}
            decode_ticks = {stream: _decode_ticks(plan) for stream, plan in complete.items()}
            for number in range(len(clips)):
                for stream, plan in complete.items():
                    new_ticks = plan[number].new_ticks
                    for packet, _ in _packets(source, stream, recording, plan[number].clip):
                        if packet.pts in new_ticks:
                            packet.pts, packet.dts = new_ticks.pop(packet.pts), next(decode_ticks[stream])
                            packet.stream = targets[stream]
                            reel.mux(packet)
                progress((number + 1) / len(clips))
    return list(clips)


def _packets(
    container: InputContainer, stream: Stream, recording: Recording, clip: Clip
) -> Iterator["tuple[av.Packet[Any], float]"]:
    """Yield a stream's packets and their times, from before the clip until just past it."""
    container.seek(max(int((clip.start + recording.origin - 0.1) * av.time_base), 0))
    tick = _tick(stream)
    for packet in read_packets(container, stream):
        if packet.pts is not None and packet.size and not packet.is_corrupt:
            seconds = packet.pts * tick - recording.origin
            if seconds > clip.end + 1:
                return
            yield packet, seconds


def _place_picture(
    container: InputContainer, stream: Stream, recording: Recording, clips: Sequence[Clip]
) -> list[_Placed] | None:
    placed, written = [], 0
    for clip in clips:
        durations: dict[int, int] = {}
        for packet, seconds in _packets(container, stream, recording, clip):
            if not durations and not (abs(seconds - clip.start) < _ROUNDING_SECONDS and _is_idr(packet)):
                continue
            # Stopping in decoding order never leaves a frame without those it is built from.
            if seconds + (packet.duration or 0) * _tick(stream) > clip.end + _ROUNDING_SECONDS:
                break
            durations[packet.pts or 0] = packet.duration or 1
        if not durations:
            return None
        first, last = min(durations), max(durations)
        length = last + durations[last] - first
        shown = Clip(clip.start, clip.start + length * _tick(stream))
        if shown.end < clip.end - _LARGEST_TRIM_SECONDS:
            return None
        placed.append(_Placed(shown, {ticks: written + ticks - first for ticks in durations}))
        written += length
    return placed


def _place_sound(
    container: InputContainer, stream: Stream, recording: Recording, clips: Sequence[Clip]
) -> list[_Placed] | None:
    """Take whole packets, each chosen by the picture's running time, so that rounding never adds up."""
    placed, written, reel_seconds, tick = [], Fraction(0), 0.0, _tick(stream)
    for clip in clips:
        packets = [(packet.pts or 0, at) for packet, at in _packets(container, stream, recording, clip)]
        if len(packets) < 2:
            return None
        # Matroska rounds each packet's duration to a millisecond; the true one is a whole number of AAC frames.
        rate = recording.sound.sample_rate
        usual = float(np.median(np.diff([at for _, at in packets])))
        step = Fraction(1024 * max(round(usual * rate / 1024), 1), rate)
        new_ticks: dict[int, int] = {}
        for ticks, at in packets:
            lead = (at - clip.start) - (written - reel_seconds)
            if at + step / 2 > clip.end:
                break
            if lead > 2 * step:
                return None
            if lead > (-step if new_ticks else -step / 2):
                new_ticks[ticks] = round(written / tick)
                written += step
        reel_seconds += clip.end - clip.start
        if reel_seconds - written > 0.1:
            return None
        placed.append(_Placed(clip, new_ticks))
    return placed


def _decode_ticks(plan: list[_Placed]) -> Iterator[int]:
    """Return decoding times that only rise and never come after a packet is shown."""
    shown = np.array([ticks for placed in plan for ticks in placed.new_ticks.values()])
    in_order = np.sort(shown)
    ticks: list[int] = (in_order - (in_order - shown).max(initial=0)).tolist()
    return iter(ticks)


def _tick(stream: Stream) -> float:
    return float(stream.time_base or 0)


def _is_idr(packet: "av.Packet[Any]") -> bool:
    """Tell a true restart from an open-GOP keyframe, after which frames still refer to earlier ones."""
    if not packet.is_keyframe:
        return False
    units, position = bytes(packet), 0
    while position + 4 < len(units):
        if units[position + 4] & 0x1F == _IDR_SLICE:
            return True
        position += 4 + int.from_bytes(units[position : position + 4])
    return False
