"""Train a model of any kind, and run one over a match. TensorFlow is loaded at the first use of either."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import SPOTTER
from sadc_platform.engine.detectors.lessons import Lesson
from sadc_platform.engine.detectors.model_file import Model
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.detectors.ranking import WEAKEST_SCORE, find_moments, log_odds_of, strength_of, to_score
from sadc_platform.engine.detectors.window_scores import fit_scores
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.truth import window_edges

_FINER = 4


class Detector:
    def __init__(self, model: Model) -> None:
        from sadc_platform.engine.detectors.neural.classifier import Classifier
        from sadc_platform.engine.detectors.neural.spotter import Spotter

        self.model = model
        self._network = Spotter(model) if model.settings.kind == SPOTTER else Classifier(model)

    def detect(self, hearing: Hearing, progress: Progress = ignore_progress) -> Detection:
        model, duration = self.model, hearing.features.duration
        log_odds = self._network.log_odds(hearing, progress).astype(float) - model.threshold
        strength = strength_of(log_odds) * hearing.is_audible[:, None]
        scores = to_score(strength)
        if model.settings.kind == SPOTTER:
            moments = [_named(moment, log_odds, model) for moment in _reactions(strength[:, 0], duration)]
        else:
            moments = _windows_as_moments(scores[:, 0], hearing.excitement, model.settings.window_seconds)
        return Detection(
            model=model.settings.kind,
            duration=duration,
            scores=scores[:, 0],
            moments=tuple(sorted(moments, key=lambda moment: -moment.score)),
            whistles=hearing.excitement.whistles,
            label_scores=dict(zip(model.labels, scores.T[1:], strict=True)),
        )


def _reactions(strength: FloatArray, duration: float) -> list[Moment]:
    # Each value belongs to the middle of its second, so an onset can be placed between two of them.
    finer = np.interp((np.arange(len(strength) * _FINER) + 0.5) / _FINER - 0.5, np.arange(len(strength)), strength)
    scores = to_score(strength)
    return [
        replace(moment, score=float(scores[min(int(moment.time), len(scores) - 1) : math.ceil(moment.end)].max()))
        for moment in find_moments(finer, rate=_FINER, duration=duration)
    ]


def _named(moment: Moment, log_odds: FloatArray, model: Model) -> Moment:
    """Give a moment its likeliest type, unless it sounds clearly more like "any event" than like that type."""
    any_event, *by_type = log_odds[max(int(moment.time) - 1, 0) : int(moment.time) + 4].max(axis=0)
    choices = {label: value for label, value in zip(model.labels, by_type, strict=True) if label in model.key_labels}
    best = max(choices, key=choices.__getitem__, default="")
    return replace(moment, label=best) if best and choices[best] >= min(0, any_event - 1.5) else moment


def _windows_as_moments(scores: FloatArray, excitement: Detection, window_seconds: int) -> list[Moment]:
    """A window says nothing of when in it an event came, so its time is that of the crowd's strongest reaction."""
    onsets = {int(moment.time // window_seconds): moment.time for moment in reversed(excitement.moments)}
    moments = []
    for number, (start, end) in enumerate(window_edges(excitement.duration, window_seconds).tolist()):
        seconds = slice(int(start), math.ceil(end))
        if (score := float(scores[seconds].max())) >= WEAKEST_SCORE:
            time = onsets.get(number, start + int(excitement.scores[seconds].argmax()))
            moments.append(Moment(min(time, end), start, end, score))
    return moments


@dataclass(frozen=True)
class Trained:
    # At the epoch that did best on validation.
    model: Model
    # At that epoch, the last, and the paper's.
    by_epoch: dict[int, Model]


def train(lesson: Lesson) -> Trained:
    lesson.stage("Loading TensorFlow", 0, 0)
    from sadc_platform.engine.detectors.neural.classifier import train_classifier
    from sadc_platform.engine.detectors.neural.spotter import train_spotter

    best_epoch, models = (train_spotter if lesson.settings.kind == SPOTTER else train_classifier)(lesson)
    lesson.stage("Choosing the threshold", 1, 1)
    detectors = [Detector(model).detect for model in models]
    thresholds = map(log_odds_of, fit_scores(detectors, lesson.validation, lesson.settings.window_seconds))
    by_epoch = {model.epoch: replace(model, threshold=at) for model, at in zip(models, thresholds, strict=True)}
    return Trained(by_epoch[best_epoch], by_epoch)
