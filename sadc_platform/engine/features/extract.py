"""Decode a recording once into its features."""

import os
import sys
from contextlib import closing
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from sadc_platform.engine.features.frames import FRAME, FRAME_RATE, Features, frame_count
from sadc_platform.engine.features.spans import measure_spans, measure_spans_in_helpers
from sadc_platform.engine.media.admission import TooLongError
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.progress import Progress, ignore_progress

# Below this, starting helpers costs more than it saves.
SPLIT_FROM_SECONDS = 600

# AAC and AC-3 decoders add random noise of their own, so the cuts must depend on the recording alone for every
# machine to get the same bytes.
INDEXED_SPAN_STARTS = (0, 0.25, 0.5, 0.75)
# Without an index, a helper reads from the start to find its place, so there is one cut and it comes late.
STREAMED_SPAN_STARTS = (0, 0.56)


def extract_features(recording: Recording, *, max_seconds: float, progress: Progress = ignore_progress) -> Features:
    spans = plan_spans(recording)
    return extract_spans(recording, spans, min(len(spans), _usable_cores()), max_seconds=max_seconds, progress=progress)


def plan_spans(recording: Recording) -> list[range]:
    """Return the frame numbers to decode apart. The last span is open, because the header may be wrong."""
    shares = INDEXED_SPAN_STARTS if recording.is_indexed else STREAMED_SPAN_STARTS
    is_long = recording.sound.end >= SPLIT_FROM_SECONDS
    starts = [int(frame_count(recording.sound.end) * share) for share in shares] if is_long else [0]
    return [range(*ends) for ends in pairwise([*starts, sys.maxsize])]


def extract_spans(
    recording: Recording,
    spans: list[range],
    processes: int,
    *,
    max_seconds: float,
    progress: Progress = ignore_progress,
) -> Features:
    # Untouched pages of zeros take no memory, so room for the longest match costs only what is filled.
    frames = np.zeros(frame_count(max_seconds) + 2 * FRAME_RATE, FRAME)
    expected_frames = max(frame_count(recording.sound.end), 1)
    measured, sound_end = 0, 0.0
    pieces = (
        measure_spans_in_helpers(recording, spans, processes=processes)
        if processes > 1
        else measure_spans(recording, spans)
    )
    with closing(pieces), threadpool_limits(1):
        for piece in pieces:
            sound_end = max(sound_end, piece.seconds_reached)
            # Encoders pad the end, which must not push a match of exactly the limit over it.
            if sound_end > max_seconds + 1:
                raise TooLongError.over(max_seconds)
            frames[piece.first_frame : piece.first_frame + len(piece.frames)] = piece.frames
            measured += len(piece.frames)
            progress(min(measured / expected_frames, 1.0))
    duration = sound_end
    if recording.picture and not recording.length_is_a_guess and not ends_early(recording, sound_end):
        duration = max(sound_end, min(recording.picture.end, max_seconds))
    return Features(frames[: frame_count(duration)], duration)


def ends_early(recording: Recording, decoded_seconds: float) -> bool:
    """Say whether the sound stops well before the header says it should, as when a battery runs out."""
    return recording.is_cut_off or (not recording.length_is_a_guess and decoded_seconds < recording.sound.end - 1)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
