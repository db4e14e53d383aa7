"""The scored windows of some test matches, and all that can be read off them at a threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray
from sadc_platform.engine.detectors import excitement, loudness
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.metrics.confusion import Confusion, Interval, intervals
from sadc_platform.engine.metrics.thresholds import auc
from sadc_platform.engine.reports.scoring import EVENTFUL, TUNED, UNWATCHED, letters_of

NEVER = "never"
BASELINES = {
    NEVER: "Never an event",
    loudness.NAME: "Plain loudness",
    excitement.NAME: excitement.TITLE,
    TUNED: "Excitement, tuned",
}


@dataclass(frozen=True)
class Result:
    title: str
    by_match: list[Confusion]
    is_event: BoolArray
    scores: FloatArray

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.total(self.by_match)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        return intervals(self.by_match)

    @property
    def figures_with_intervals(self) -> list[tuple[float, Interval | None]]:
        return [(value, self.intervals.get(name)) for name, value in self.confusion.figures.items()]

    @cached_property
    def auc(self) -> float | None:
        return auc(self.is_event, self.scores)

    def as_data(self) -> dict[str, Any]:
        return {"title": self.title, **self.confusion.as_data(), "auc": self.auc, "intervals": self.intervals}


class Sheet:
    def __init__(self, observed: Sequence[str], scores: Sequence[Mapping[str, FloatArray | Sequence[float]]]) -> None:
        """Take each match's letter for every window, and its scores for every window by contender."""
        letters, self._lengths = letters_of("".join(observed)), list(map(len, observed))
        self._scores, self._is_watched = scores, letters != ord(UNWATCHED)
        self.is_event: BoolArray = (letters == ord(EVENTFUL))[self._is_watched]

    @cached_property
    def match_numbers(self) -> np.ndarray:
        numbers: np.ndarray = np.repeat(np.arange(len(self._lengths)), self._lengths)[self._is_watched]
        return numbers

    @cached_property
    def window_numbers(self) -> np.ndarray:
        numbers: np.ndarray = np.concatenate([np.arange(length) for length in self._lengths])[self._is_watched]
        return numbers

    def scores(self, name: str) -> FloatArray:
        if name == NEVER:
            return np.zeros(len(self.is_event))
        scores: FloatArray = np.concatenate([each[name] for each in self._scores])
        return scores if len(scores) == len(self.is_event) else scores[self._is_watched]

    def result(self, name: str, title: str, threshold: float = DEFAULT_MIN_SCORE) -> Result:
        scores = self.scores(name)
        counts = Confusion.by_group(self.is_event, scores >= threshold, self.match_numbers, len(self._scores))
        return Result(title, counts, self.is_event, scores)

    def baselines(self, *, without: str = "") -> dict[str, Result]:
        results = {name: self.result(name, title) for name, title in BASELINES.items()}
        if results[TUNED].by_match == results[excitement.NAME].by_match:
            del results[TUNED]
        return {name: result for name, result in results.items() if name != without}

    def by_epoch(self, threshold: float = DEFAULT_MIN_SCORE) -> dict[int, Result]:
        epochs = sorted(int(name) for name in self._scores[0] if name.isdecimal())
        return {epoch: self.result(str(epoch), f"Epoch {epoch}", threshold) for epoch in epochs}
