"""A recording's features together with what every detector measures them against."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.features.background import Background, estimate_background
from sadc_platform.engine.features.frames import FEATURE_VERSION, FRAME_RATE, Features, join_parts, to_db
from sadc_platform.engine.features.mel import BAND_CENTRES_HZ

# A recording shorter than this may be all cheering or all lull, so its own level says little about either.
SHORT_RECORDING_SECONDS = 120


class Cache(Protocol):
    """Keeps what is slow to work out again. It may forget anything."""

    def get(self, name: str, /) -> bytes | None: ...

    def __setitem__(self, name: str, content: bytes, /) -> None: ...


@dataclass(frozen=True)
class Hearing:
    features: Features
    cache: Cache | None = None

    @property
    def seconds(self) -> int:
        return math.ceil(len(self.features.frames) / FRAME_RATE)

    @cached_property
    def background(self) -> Background:
        return estimate_background(self.features.frames)

    @property
    def is_audible(self) -> BoolArray:
        """(seconds,)"""
        return np.logical_or.reduceat(self.background.audible, np.arange(self.seconds) * FRAME_RATE)

    @cached_property
    def excitement(self) -> Detection:
        return excitement.detect(self.features, self.background)

    @cached_property
    def loudness_db(self) -> FloatArray:
        """The level of all bands together, less its median: (frames,)."""
        mel, widths_hz = self.features.frames["mel"], np.gradient(BAND_CENTRES_HZ).astype(np.float32)
        level_db = 10 * np.log10((10 ** (to_db(np.arange(256, dtype=np.uint8)) / 10))[mel] @ widths_hz)
        audible = self.background.audible
        relative: FloatArray = level_db - np.median(level_db[audible] if audible.any() else level_db)
        return relative

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two hearings only if their sound, track, feature version and background all are."""
        digest = hashlib.sha256(f"{FEATURE_VERSION} {self.features.duration}".encode())
        for array in (self.features.frames, *vars(self.background).values()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


@dataclass(frozen=True, kw_only=True)
class _PooledHearing(Hearing):
    pool: Hearing
    first_second: int

    @property
    def _frames(self) -> slice:
        return slice(self.first_second * FRAME_RATE, self.first_second * FRAME_RATE + len(self.features.frames))

    @cached_property
    def background(self) -> Background:
        whole = self.pool.background
        return Background(whole.audible[self._frames], whole.anchor_frames - self._frames.start, whole.anchor_db)

    @cached_property
    def excitement(self) -> Detection:
        whole, first, duration = self.pool.excitement, self.first_second, self.features.duration
        inside = [moment.shifted(-first) for moment in whole.moments if first <= moment.time < first + duration]
        return Detection(
            model=whole.model,
            duration=duration,
            scores=whole.scores[first : first + self.seconds],
            moments=tuple(replace(each, start=max(each.start, 0), end=min(each.end, duration)) for each in inside),
            whistles=tuple(time - first for time in whole.whistles if first <= time < first + duration),
        )

    @cached_property
    def loudness_db(self) -> FloatArray:
        return self.pool.loudness_db[self._frames]


def hear_together(recordings: Sequence[Hearing]) -> list[Hearing]:
    """Give short recordings the background that they would have as stretches of one match."""
    # By content, because files that are sorted by label would put all the cheering in one place, as its background.
    order = sorted(range(len(recordings)), key=lambda at: hashlib.sha256(recordings[at].features.frames.data).digest())
    padded = [Features(recordings[at].features.frames, math.ceil(recordings[at].features.duration)) for at in order]
    pool = Hearing(join_parts(padded))
    firsts = dict(zip(order, accumulate((int(each.duration) for each in padded), initial=0), strict=False))
    return [
        _PooledHearing(each.features, each.cache, pool=pool, first_second=firsts[at])
        for at, each in enumerate(recordings)
    ]
