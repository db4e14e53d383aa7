"""The spotter: a small network that listens before and after each second, and corrects the excitement score."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.lessons import Example, Lesson
from sadc_platform.engine.detectors.model_file import Model
from sadc_platform.engine.detectors.neural.fitting import Batch, fit
from sadc_platform.engine.detectors.neural.runtime import Network, keras, seed_everything, set_tensors
from sadc_platform.engine.detectors.spotter_data import (
    EXCITEMENT,
    INPUT_WIDTH,
    LEVELS,
    learnable_types,
    spotter_inputs,
    spotter_targets,
)
from sadc_platform.engine.progress import Progress, each_with_progress

_CHANNELS = 32
# Together they reach 16 seconds each way.
_DILATIONS = (1, 2, 4, 8)

# The answer before any training, from the last three inputs: excitement, lasting excitement and lasting level.
_FIRST_GUESS = np.array([0.2, 1, 1], np.float32)
# Straying from the first guess costs this much, divided by the number of events that could justify it.
_CAUTION = 8

_BATCH_CROPS, _CROP_SECONDS, _FEWEST_STEPS = 16, 128, 10


def build_spotter(label_count: int) -> Network:
    layers, inputs = keras.layers, keras.Input((None, INPUT_WIDTH))
    hidden = layers.Conv1D(_CHANNELS, 3, padding="same", activation="relu")(inputs)
    for dilation in _DILATIONS:
        small = keras.initializers.VarianceScaling(0.1)
        layer = layers.Conv1D(
            _CHANNELS, 3, 1, "same", dilation_rate=dilation, activation="relu", kernel_initializer=small
        )
        hidden = hidden + layer(layers.SpatialDropout1D(0.2)(hidden))
    correction = layers.Dense(1 + label_count, kernel_initializer="zeros")(hidden)
    first_guess = layers.Dense(1 + label_count, trainable=False, name="first_guess")(inputs[..., EXCITEMENT:])
    return keras.Model(inputs, first_guess + correction)


class Spotter:
    def __init__(self, model: Model) -> None:
        self._network = set_tensors(build_spotter(len(model.labels)), model.tensors)

    def log_odds(self, hearing: Hearing, progress: Progress) -> FloatArray:
        """Return (seconds, 1 + labels), with "any event" first."""
        log_odds: FloatArray = np.asarray(self._network(spotter_inputs(hearing)[None]))[0]
        return log_odds


def train_spotter(lesson: Lesson) -> tuple[int, list[Model]]:
    """Return the best epoch, and the model at each epoch that was kept."""
    settings, labels = lesson.settings, learnable_types([example.truth for example in lesson.training])
    listening = lesson.stage("Listening to the matches", 0, 0.3)
    matches = [
        _as_batch(example, labels, with_reviewed=number < len(lesson.training))
        for number, (example, _) in enumerate(each_with_progress([*lesson.training, *lesson.validation], listening))
    ]
    training, validation = _balanced(matches[: len(lesson.training)]), _balanced(matches[len(lesson.training) :])
    del matches
    key_events = [event for example in lesson.training for event in example.truth.key_events]

    seed_everything(settings.seed)
    network, random = build_spotter(len(labels)), np.random.default_rng(settings.seed)
    first_guess = network.get_layer("first_guess")
    first_guess.set_weights([np.outer(_FIRST_GUESS, np.ones(1 + len(labels))), _best_offsets(training)])

    def straying(inputs: Any, log_odds: Any) -> Any:
        correction = (log_odds - first_guess(inputs[..., EXCITEMENT:]))[..., 0]
        return _CAUTION / len(key_events) * keras.ops.mean(correction**2)

    fitted = fit(
        network,
        lesson,
        lambda: _crops(training, random),
        [(inputs[None], targets[None], weights[None]) for inputs, targets, weights in validation],
        learning_rate=2e-3,
        patience=8,
        penalty=straying,
        progress=lesson.stage("Training", 0.3, 1),
    )
    key_names = {event.label for event in key_events}
    key_labels = tuple(label for label in labels if label in key_names)
    return fitted.best_epoch, [
        Model(settings, tensors, epoch, labels=labels, key_labels=key_labels)
        for epoch, tensors in fitted.tensors_by_epoch.items()
    ]


def _as_batch(example: Example, labels: Sequence[str], *, with_reviewed: bool) -> Batch:
    inputs = spotter_inputs(example.hear())
    return inputs, *spotter_targets(example.truth, inputs, labels, with_reviewed=with_reviewed)


def _balanced(matches: Sequence[Batch]) -> list[Batch]:
    """Weigh events against ordinary play. Going only halfway to equal shares keeps false alarms costly."""
    events = np.maximum(np.sum([(weights * targets).sum(axis=0) for _, targets, weights in matches], axis=0), 1)
    ordinary = np.sum([(weights * (1 - targets)).sum(axis=0) for _, targets, weights in matches], axis=0)
    # An event is first taken to be worth ten ordinary seconds.
    event_weight = np.sqrt(10 * np.maximum(ordinary, 1) / events)
    # The types together count as much as "any event".
    by_label = np.append(1, np.full(len(events) - 1, 1 / max(len(events) - 1, 1)))
    return [
        (inputs, targets, (weights * np.where(targets, event_weight, 1) * by_label).astype(np.float32))
        for inputs, targets, weights in matches
    ]


def _best_offsets(matches: Sequence[Batch]) -> FloatArray:
    """Return what to add to the first guess for each label, so that it expects as many events as there are."""
    guesses = [(inputs[:, EXCITEMENT:] @ _FIRST_GUESS)[:, None] for inputs, _, _ in matches]
    offsets = np.zeros(matches[0][1].shape[1], np.float32)
    for halving in range(10):
        excess = sum(
            (weights * ((1 + np.tanh((guess + offsets) / 2)) / 2 - targets)).sum(axis=0)
            for guess, (_, targets, weights) in zip(guesses, matches, strict=True)
        )
        offsets -= np.sign(excess) * 8 / 2**halving
    return offsets


def _crops(matches: Sequence[Batch], random: np.random.Generator) -> Iterator[Batch]:
    """Yield an epoch of stretches around labelled seconds. Short recordings get new neighbours each time."""
    shuffled = [matches[at] for at in random.permutation(len(matches))]
    inputs, targets, weights = (np.concatenate(column) for column in zip(*shuffled, strict=True))
    labelled, around = np.flatnonzero(weights[:, 0]), np.arange(_CROP_SECONDS) - _CROP_SECONDS // 2
    for _ in range(max(len(labelled) // (_BATCH_CROPS * _CROP_SECONDS), _FEWEST_STEPS)):
        seconds = (random.choice(labelled, (_BATCH_CROPS, 1)) + around) % len(inputs)
        yield _varied(inputs[seconds], random), targets[seconds], weights[seconds]


def _varied(inputs: FloatArray, random: np.random.Generator) -> FloatArray:
    """Make the same play sound as it might with another crowd and another microphone."""
    count = len(inputs)
    varied = inputs * np.exp(random.normal(0, 0.2, (count, 1, 1)) + random.normal(0, 0.15, (count, 1, INPUT_WIDTH)))
    varied[..., LEVELS] += random.normal(0, 0.05, (count, 1, LEVELS.stop))
    noisy: FloatArray = (varied + random.normal(0, 0.05, inputs.shape)).astype(np.float32)
    return noisy
