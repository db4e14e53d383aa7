"""What every detector gives back."""

from dataclasses import dataclass

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment


@dataclass(frozen=True)
class Detection:
    model: str
    duration: float
    scores: FloatArray  # (seconds,)
    moments: tuple[Moment, ...]  # best first
    whistles: tuple[float, ...]

    def listed(self, min_score: float = DEFAULT_MIN_SCORE) -> list[Moment]:
        return [moment for moment in self.moments if moment.score >= min_score]
