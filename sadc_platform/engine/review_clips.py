"""Choose the clips for quick review."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment
from sadc_platform.engine.spans import without

BEFORE_SECONDS, AFTER_SECONDS = 8.0, 4.0
CLIP_SECONDS = BEFORE_SECONDS + AFTER_SECONDS

# Samples show what the detector misses, and keep a reviewer from assuming that every clip holds something.
MOMENTS_PER_SAMPLE = 3
FEWEST_SAMPLES = 3

MOST_UNCERTAIN = 12


@dataclass(frozen=True)
class PickedClip:
    time: float
    start: float
    end: float
    is_sample: bool


def pick_review_clips(moments: Sequence[Moment], duration: float, *, seed: int) -> list[PickedClip]:
    """Return the moments and a random sample of the rest, shuffled and of one length so that they look alike."""
    chance = random.Random(seed)
    around = partial(_around, duration=duration)
    clips = [around(moment.time, is_sample=False) for moment in moments]
    rest = without([(0, duration)], [(clip.start, clip.end) for clip in clips])
    slots = [start + CLIP_SECONDS * slot for start, end in rest for slot in range(int((end - start) // CLIP_SECONDS))]
    count = min(max(math.ceil(len(clips) / MOMENTS_PER_SAMPLE), FEWEST_SAMPLES), len(slots))
    clips += [around(start + BEFORE_SECONDS, is_sample=True) for start in chance.sample(slots, count)]
    chance.shuffle(clips)
    return clips or [around(duration / 2, is_sample=True)]


def least_certain_clips(moments: Sequence[Moment], duration: float) -> list[PickedClip]:
    """Return the moments that score nearest to the threshold, whose labels teach a model the most."""
    nearest = sorted(moments, key=lambda moment: abs(moment.score - DEFAULT_MIN_SCORE))
    return [_around(moment.time, duration=duration, is_sample=False) for moment in nearest[:MOST_UNCERTAIN]]


def _around(time: float, *, duration: float, is_sample: bool) -> PickedClip:
    start = max(min(time - BEFORE_SECONDS, duration - CLIP_SECONDS), 0)
    return PickedClip(time, start, min(start + CLIP_SECONDS, duration), is_sample)
