"""Bring every clip to the same loudness, with one steady gain each so that a roar still stands out of its build-up."""

import math
import re
from collections.abc import Sequence

TARGET_LUFS = -16
LARGEST_GAIN_DB = 30
_SILENCE_LUFS = -70

# Phones record a DC offset, which the gain would otherwise raise too.
_WITHOUT_OFFSET = "highpass=f=20"
MEASURING_FILTERS = f"{_WITHOUT_OFFSET},ebur128=framelog=quiet"


def read_lufs(messages: str) -> float:
    """Return the integrated loudness from what FFmpeg printed while running `MEASURING_FILTERS`."""
    return float([_SILENCE_LUFS, *re.findall(r"I:\s+(-?\d+\.\d) LUFS", messages)][-1])


def levelling_filters(pieces: Sequence[tuple[float, float]]) -> str:
    """Return the filters for a clip whose pieces have these (seconds, LUFS)."""
    heard = [(seconds, lufs) for seconds, lufs in pieces if lufs > _SILENCE_LUFS]
    if not heard:
        return "anull"
    power = sum(seconds * 10 ** (lufs / 10) for seconds, lufs in heard) / sum(seconds for seconds, _ in heard)
    gain_db = min(TARGET_LUFS - 10 * math.log10(power), LARGEST_GAIN_DB)
    return f"{_WITHOUT_OFFSET},volume={gain_db:.2f}dB,alimiter=limit=0.8:level=false:latency=true"
