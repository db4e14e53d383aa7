"""What every detector gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment


@dataclass(frozen=True)
class Detection:
    model: str
    duration: float
    scores: FloatArray  # (seconds,)
    moments: tuple[Moment, ...]  # best first
    whistles: tuple[float, ...]
    label_scores: Mapping[str, FloatArray] = field(default_factory=dict)  # (seconds,) for each event type it knows

    def listed(self, min_score: float = DEFAULT_MIN_SCORE) -> list[Moment]:
        return [moment for moment in self.moments if moment.score >= min_score]
