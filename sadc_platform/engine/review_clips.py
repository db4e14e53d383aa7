"""Choose the clips for quick review."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.spans import without

BEFORE_SECONDS, AFTER_SECONDS = 8.0, 4.0
CLIP_SECONDS = BEFORE_SECONDS + AFTER_SECONDS

# Samples show what the detector misses, and keep a reviewer from assuming that every clip holds something.
MOMENTS_PER_SAMPLE = 3
FEWEST_SAMPLES = 3


@dataclass(frozen=True)
class PickedClip:
    time: float
    start: float
    end: float
    is_sample: bool


def pick_review_clips(moments: Sequence[Moment], duration: float, *, seed: int) -> list[PickedClip]:
    """Return the moments and a random sample of the rest, shuffled and of one length so that they look alike."""
    chance = random.Random(seed)

    def around(time: float, *, is_sample: bool) -> PickedClip:
        start = max(min(time - BEFORE_SECONDS, duration - CLIP_SECONDS), 0)
        return PickedClip(time, start, min(start + CLIP_SECONDS, duration), is_sample)

    clips = [around(moment.time, is_sample=False) for moment in moments]
    rest = without([(0, duration)], [(clip.start, clip.end) for clip in clips])
    slots = [start + CLIP_SECONDS * slot for start, end in rest for slot in range(int((end - start) // CLIP_SECONDS))]
    count = min(max(math.ceil(len(clips) / MOMENTS_PER_SAMPLE), FEWEST_SAMPLES), len(slots))
    clips += [around(start + BEFORE_SECONDS, is_sample=True) for start in chance.sample(slots, count)]
    chance.shuffle(clips)
    return clips or [around(duration / 2, is_sample=True)]
