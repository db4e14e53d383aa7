"""The stored description of a recording's sound: one small record every twentieth of a second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sadc_platform.engine.arrays import ByteArray, FloatArray
from sadc_platform.engine.timeline import Timeline

# Raise this when a stored byte changes its meaning, and migrate the stored files.
FEATURE_VERSION = 1

FRAME_RATE = 20
MEL_BANDS = 64

# Levels are bytes in half-decibel steps. Zero, the floor, is digital silence.
FLOOR_DB = -127.5
STEPS_PER_DB = 2

LOWEST_PITCH_HZ = 80.0
PITCH_STEPS_PER_OCTAVE = 36
VOICING_STEPS_PER_DB = 10

FRAME = np.dtype([("mel", "u1", MEL_BANDS), ("peak", "u1"), ("pitch", "u1"), ("voicing", "u1")])
Frames = NDArray[Any]


@dataclass(frozen=True)
class Features:
    frames: Frames
    duration: float


def frame_count(seconds: float) -> int:
    return math.ceil(round(seconds * FRAME_RATE, 6))


def to_bytes(level_db: FloatArray) -> ByteArray:
    return np.rint((level_db - FLOOR_DB) * STEPS_PER_DB).clip(0, 255).astype(np.uint8)


def to_db(stored: ByteArray | FloatArray) -> FloatArray:
    return stored * np.float32(1 / STEPS_PER_DB) + np.float32(FLOOR_DB)


def lengthened(frames: Frames, duration: float) -> Features:
    """Add silence to frames that end early, as one sound track of a file may end before another."""
    lacking = frame_count(duration) - len(frames)
    return Features(np.concatenate([frames, np.zeros(lacking, FRAME)]) if lacking > 0 else frames, duration)


def join_parts(parts: Sequence[Features]) -> Features:
    """Lay parts end to end, each at its own start, so that rounding to whole frames never adds up."""
    if len(parts) == 1:
        return parts[0]
    timeline = Timeline(tuple(part.duration for part in parts))
    frames = np.zeros(frame_count(timeline.duration), FRAME)
    for start, part in zip(timeline.part_starts, parts, strict=True):
        first = math.floor(start * FRAME_RATE)
        frames[first : first + len(part.frames)] = part.frames[: len(frames) - first]
    return Features(frames, timeline.duration)
