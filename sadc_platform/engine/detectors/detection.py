"""What every detector gives back."""

from dataclasses import dataclass

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.moment import Moment


@dataclass(frozen=True)
class Detection:
    model: str
    duration: float
    scores: FloatArray  # (seconds,)
    moments: tuple[Moment, ...]  # best first
    whistles: tuple[float, ...]
