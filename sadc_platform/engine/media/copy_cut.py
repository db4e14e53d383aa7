"""Join clips without encoding them again: lossless, and as fast as the disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Stream

from sadc_platform.engine.media.container import file_url, open_recording, read_packets, tick_seconds
from sadc_platform.engine.media.framing import sound_packet_seconds
from sadc_platform.engine.media.plan import REEL_COMMENT, Chapter, Layout, Piece, PlannedClip, all_pieces, chapters
from sadc_platform.engine.media.probe import Recording, Sound
from sadc_platform.engine.progress import Progress, portion

LONGEST_HOLD_SECONDS = 1

_ROUNDING_SECONDS = 0.002
_PLAIN_AAC_SAMPLES = 1024


class CannotCopyError(Exception):
    """The packets turned out not to allow a faithful copy. The message is for the user."""


@dataclass(frozen=True)
class _Slot:
    """A piece, and its place in the reel."""

    piece: Piece
    start: Fraction
    end: Fraction


@dataclass
class _Track:
    """One stream of the reel, as what it takes from each slot: (old timestamp or None for silence, new timestamp)."""

    tick: Fraction
    end: int = 0
    taken: dict[int, list[tuple[int | None, int]]] = field(default_factory=dict)

    def timings(self) -> Iterator[tuple[int, int]]:
        """Yield each packet's decoding time and duration. Those times only rise, and never follow its showing."""
        shown = np.array([new for number in sorted(self.taken) for _, new in self.taken[number]])
        in_order = np.sort(shown)
        decoded = in_order - (in_order - shown).max(initial=0)
        durations = np.diff(in_order, append=self.end)[np.searchsorted(in_order, shown)]
        return zip(decoded.tolist(), durations.tolist(), strict=True)


def copy_clips(clips: Sequence[PlannedClip], layout: Layout, out: Path, *, progress: Progress) -> None:
    """Write an MP4 of pieces that start on keyframes and are stored alike, or raise `CannotCopyError`."""
    edges = list(accumulate(chain(*layout.lengths), initial=Fraction(0)))
    slots = [_Slot(piece, *edges[number : number + 2]) for number, piece in enumerate(all_pieces(clips))]
    tracks = _plan(slots, portion(progress, 0, 0.4))
    with av.open(file_url(out), "w", format="mp4", options={"movflags": "+faststart"}) as reel:
        _describe(reel, chapters(clips, layout))
        _write(reel, slots, tracks, portion(progress, 0.4, 0.6))


def _streams(container: InputContainer, recording: Recording) -> list[Stream]:
    picture = [container.streams[recording.picture.stream]] if recording.picture else []
    return [*picture, container.streams.audio[recording.sound.track]]


def _packets(container: InputContainer, stream: Stream, piece: Piece) -> Iterator["tuple[av.Packet[Any], float]"]:
    """Yield a stream's packets and their seconds into the piece, from before it until just past it."""
    start, tick = piece.start + piece.recording.origin, tick_seconds(stream)
    try:
        container.seek(max(int((start - 0.1) * av.time_base), 0))
    except av.FFmpegError as error:
        raise CannotCopyError("A clip lies where its recording is damaged.") from error
    for packet in read_packets(container, stream):
        if packet.pts is not None and packet.size and not packet.is_corrupt:
            if (seconds := packet.pts * tick - start) > piece.seconds + 1:
                return
            yield packet, seconds


def _plan(slots: Sequence[_Slot], progress: Progress) -> list[_Track]:
    tracks: list[_Track] = []
    for recording in dict.fromkeys(slot.piece.recording for slot in slots):
        with open_recording(recording.path) as source:
            *pictures, sound = _streams(source, recording)
            if not tracks:
                # Matroska's milliseconds are too coarse for sound, and for frames that are to follow on evenly.
                tracks = [_Track(Fraction(1, _picture_timescale(stream))) for stream in pictures]
                tracks.append(_Track(Fraction(1, recording.sound.sample_rate)))
            for number, slot in enumerate(slots):
                if slot.piece.recording == recording:
                    for picture in pictures:
                        tracks[0].taken[number] = _place_picture(source, picture, slot, tracks[0].tick)
                    tracks[-1].taken[number], end = _place_sound(source, sound, slot)
                    tracks[-1].end = max(tracks[-1].end, end)
                    progress(len(tracks[-1].taken) / len(slots))
    for track in tracks[:-1]:
        track.end = round(slots[-1].end / track.tick)
    return tracks


def _picture_timescale(stream: Stream) -> int:
    timescale = Fraction(stream.time_base or 1).denominator
    return timescale if timescale > 10_000 else 120_000


def _place_picture(
    container: InputContainer, stream: Stream, slot: _Slot, tick: Fraction
) -> list[tuple[int | None, int]]:
    """Take frames from the keyframe on. If the last few wanted are built from a later one, the one before is held."""
    taken: list[tuple[int | None, int]] = []
    length, reached = float(slot.end - slot.start), 0.0
    for packet, seconds in _packets(container, stream, slot.piece):
        if not taken and abs(seconds) > _ROUNDING_SECONDS:
            continue
        # Stopping in decoding order never leaves a frame without those it is built from.
        if taken and seconds > min(length, slot.piece.seconds) - _ROUNDING_SECONDS:
            break
        taken.append((packet.pts, round((slot.start + (seconds if taken else 0)) / tick)))
        reached = max(reached, seconds + (packet.duration or 0) * tick_seconds(stream))
    if not taken or reached < length - LONGEST_HOLD_SECONDS or len({new for _, new in taken}) < len(taken):
        raise CannotCopyError("Frames are missing from a clip's picture.")
    return taken


def _place_sound(container: InputContainer, stream: Stream, slot: _Slot) -> tuple[list[tuple[int | None, int]], int]:
    """Fill the slot with whole packets, each chosen by the reel's running time, and say at which sample they end."""
    packets = [(packet.pts, seconds) for packet, seconds in _packets(container, stream, slot.piece)]
    rate = slot.piece.recording.sound.sample_rate
    step = sound_packet_seconds([seconds for _, seconds in packets], rate)
    samples = int(step * rate)
    # Even the shortest reel gets one packet.
    first, end = (max(round(edge / step), 1) if edge else 0 for edge in (slot.start, slot.end))
    taken: list[tuple[int | None, int]] = []
    ahead, leeway = packets[::-1], float(step) / 2
    for place in range(first, end):
        wanted = float(place * step - slot.start)
        while ahead and ahead[-1][1] < wanted - leeway:
            ahead.pop()
        if ahead and ahead[-1][1] <= wanted + leeway:
            taken.append((ahead.pop()[0], place * samples))
            # Once under way, packets follow each other in spite of rounded timestamps.
            leeway = float(step)
        elif stream.profile == "LC" and samples == _PLAIN_AAC_SAMPLES:
            taken.append((None, place * samples))
        else:
            raise CannotCopyError("A clip has a gap in its sound.")
    return taken, end * samples


def _describe(reel: OutputContainer, listed: Sequence[Chapter]) -> None:
    reel.metadata["comment"] = REEL_COMMENT
    reel.set_chapters(
        [
            {
                "id": number,
                "start": chapter.start_ms,
                "end": chapter.end_ms,
                "time_base": Fraction(1, 1000),
                "metadata": {"title": chapter.title},
            }
            for number, chapter in enumerate(listed)
        ]
    )


def _write(reel: OutputContainer, slots: Sequence[_Slot], tracks: Sequence[_Track], progress: Progress) -> None:
    targets: list[Stream] = []
    timings = [track.timings() for track in tracks]
    for recording, run in groupby(enumerate(slots), key=lambda each: each[1].piece.recording):
        with open_recording(recording.path) as source:
            streams = _streams(source, recording)
            targets = targets or [
                reel.add_stream_from_template(stream, time_base=track.tick)
                for stream, track in zip(streams, tracks, strict=True)
            ]
            for number, slot in run:
                for stream, target, track, timing in zip(streams, targets, tracks, timings, strict=True):
                    packets = (packet for packet, _ in _packets(source, stream, slot.piece))
                    for old, new in track.taken[number]:
                        packet = (
                            av.Packet(_silence(recording.sound))
                            if old is None
                            else next(packet for packet in packets if packet.pts == old)
                        )
                        packet.stream, packet.time_base = target, track.tick
                        packet.pts, (packet.dts, packet.duration) = new, next(timing)
                        reel.mux(packet)
                progress((number + 1) / len(slots))


@lru_cache(maxsize=4)
def _silence(sound: Sound) -> bytes:
    """Return one packet of silence, to stand in where a part's sound stops short of its picture."""
    encoder = av.CodecContext.create("aac", "w")
    encoder.sample_rate, encoder.format = sound.sample_rate, av.AudioFormat("fltp")
    encoder.layout = av.AudioLayout("mono" if sound.channels == 1 else "stereo")
    frame = av.AudioFrame.from_ndarray(
        np.zeros((sound.channels, 4 * _PLAIN_AAC_SAMPLES), np.float32), "fltp", encoder.layout.name
    )
    frame.sample_rate = sound.sample_rate
    return bytes(encoder.encode(frame)[-1])
