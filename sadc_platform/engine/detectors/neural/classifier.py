"""The paper's classifier: dense layers on a frozen backbone, which say of each window whether it holds an event."""

from collections.abc import Iterator, Sequence

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import KINDS
from sadc_platform.engine.detectors.lessons import Example, Lesson
from sadc_platform.engine.detectors.model_file import DAMAGED, Model
from sadc_platform.engine.detectors.neural.backbones import EMBEDDING_WIDTHS
from sadc_platform.engine.detectors.neural.embeddings import embed_windows
from sadc_platform.engine.detectors.neural.fitting import Batch, fit
from sadc_platform.engine.detectors.neural.runtime import Network, keras, seed_everything, set_tensors
from sadc_platform.engine.detectors.neural.weights import Weights, find_weights
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress, each_with_progress

# Training is nearly all embedding, unless that is cached.
_EMBEDDING_SHARE = 0.88


def build_head(width: int) -> Network:
    embeddings = keras.Input((width,))
    # Its weights are the centre and spread of the training embeddings, and are not trained.
    hidden = keras.layers.BatchNormalization(center=False, scale=False, epsilon=1e-12, trainable=False)(embeddings)
    for units in (128, 32):
        hidden = keras.layers.Dense(units, "relu")(keras.layers.Dropout(0.3)(hidden))
    no_event, event = keras.ops.split(keras.layers.Dense(2, "log_softmax", kernel_initializer="zeros")(hidden), 2, -1)
    return keras.Model(embeddings, event - no_event)


class Classifier:
    def __init__(self, model: Model) -> None:
        if model.weights is None:
            raise BadInputError(DAMAGED)
        self._settings, self._weights = model.settings, find_weights(model.settings.kind, model.weights)
        self._head = set_tensors(build_head(EMBEDDING_WIDTHS[model.settings.kind]), model.tensors)

    def log_odds(self, hearing: Hearing, progress: Progress) -> FloatArray:
        """Give every second its window's answer: (seconds, 1)."""
        by_window = np.asarray(self._head(embed_windows(hearing, self._settings, self._weights, progress)))
        windows = np.arange(hearing.seconds) // self._settings.window_seconds
        by_second: FloatArray = by_window[np.minimum(windows, len(by_window) - 1)]
        return by_second


def train_classifier(lesson: Lesson) -> tuple[int, list[Model]]:
    """Return the best epoch, and the model at each epoch that was kept."""
    settings = lesson.settings
    lesson.stage(f"Fetching {KINDS[settings.kind]}", 0, 0)
    weights = find_weights(settings.kind)
    looking = lesson.stage("Looking at the windows", 0, _EMBEDDING_SHARE)
    examples = [*lesson.training, *lesson.validation, *lesson.test]
    labelled = [
        _labelled_windows(example, lesson, weights, progress, with_reviewed=number < len(lesson.training))
        for number, (example, progress) in enumerate(
            each_with_progress(examples, looking, [example.truth.duration for example in examples])
        )
    ]
    training = _balanced(labelled[: len(lesson.training)])
    validation = _balanced(labelled[len(lesson.training) :][: len(lesson.validation)])
    del labelled

    seed_everything(settings.seed)
    head, random = build_head(EMBEDDING_WIDTHS[settings.kind]), np.random.default_rng(settings.seed)
    # One spread for all, because scaling each channel alone blows up those that hardly ever fire.
    variances = training[0].var(axis=0)
    head.layers[1].set_weights([training[0].mean(axis=0), np.full_like(variances, variances.mean())])

    def shuffled() -> Iterator[Batch]:
        order, size = random.permutation(len(training[0])), int(np.clip(len(training[0]) // 16, 8, 64))
        for chosen in np.array_split(order, max(len(order) // size, 1)):
            yield training[0][chosen], training[1][chosen], training[2][chosen]

    progress = lesson.stage("Training", _EMBEDDING_SHARE, 1)
    fitted = fit(head, lesson, shuffled, [validation], learning_rate=3e-4, progress=progress)
    by_epoch = fitted.tensors_by_epoch.items()
    return fitted.best_epoch, [Model(settings, tensors, epoch, weights=weights.id) for epoch, tensors in by_epoch]


def _labelled_windows(
    example: Example, lesson: Lesson, weights: Weights, progress: Progress, *, with_reviewed: bool
) -> tuple[FloatArray, FloatArray]:
    windows = example.truth.windows(lesson.settings.window_seconds, with_reviewed=with_reviewed)
    if not len(windows.numbers):
        return np.zeros((0, EMBEDDING_WIDTHS[weights.kind]), np.float32), np.zeros(0, np.float32)
    embeddings = embed_windows(example.hear(), lesson.settings, weights, progress)
    return embeddings[windows.numbers], windows.is_event.astype(np.float32)


def _balanced(labelled: Sequence[tuple[FloatArray, FloatArray]]) -> Batch:
    embeddings, is_event = (np.concatenate(column) for column in zip(*labelled, strict=True))
    share = is_event.mean()
    return embeddings, is_event[:, None], np.where(is_event, 0.5 / share, 0.5 / (1 - share))[:, None]
