"""The training loop. Every network gives log-odds, and learns by weighted binary cross-entropy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.kinds import PAPER_EPOCHS
from sadc_platform.engine.detectors.lessons import Epoch, Lesson
from sadc_platform.engine.detectors.neural.runtime import Network, keras, tf
from sadc_platform.engine.progress import Progress

# Inputs, targets and weights. The last two have the shape of the output, whose first label is "any event".
Batch = tuple[FloatArray, FloatArray, FloatArray]


@dataclass(frozen=True)
class Fitted:
    best_epoch: int
    # The best epoch, the last, and those at which the paper reports.
    tensors_by_epoch: dict[int, tuple[FloatArray, ...]]


def fit(
    network: Network,
    lesson: Lesson,
    epoch_batches: Callable[[], Iterable[Batch]],
    validation: Sequence[Batch],
    *,
    learning_rate: float,
    progress: Progress,
    patience: int | None = None,
    penalty: Callable[[Any, Any], Any] = lambda inputs, log_odds: 0,
) -> Fitted:
    """Train for the lesson's epochs, or until validation has not improved for `patience` of them."""
    optimizer = keras.optimizers.AdamW(learning_rate, weight_decay=0.1)
    optimizer.build(network.trainable_variables)
    signature = [tf.TensorSpec([None] * (array.ndim - 1) + [array.shape[-1]]) for array in validation[0]]

    def learn(inputs: Any, targets: Any, weights: Any) -> Any:
        with tf.GradientTape() as tape:
            log_odds = network(inputs, training=True)
            sums = _sums(log_odds, targets, weights)
            loss = sums[0] / tf.cast(tf.size(weights[..., 0]), tf.float32) + penalty(inputs, log_odds)
        optimizer.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)
        return sums

    def check(inputs: Any, targets: Any, weights: Any) -> Any:
        return _sums(network(inputs), targets, weights)

    learn, check = (tf.function(step, input_signature=signature, autograph=False) for step in (learn, check))
    epochs, kept = lesson.settings.epochs, {}
    best_loss, best_epoch, best_tensors = np.inf, 0, ()
    for number in range(1, epochs + 1):
        sums = []
        for batch in epoch_batches():
            progress((number - 1) / epochs)
            sums.append(learn(*batch).numpy())
        epoch = Epoch(number, *_means(sums), *_means([check(*batch).numpy() for batch in validation]))
        lesson.on_epoch(epoch)
        if epoch.validation_loss < best_loss:
            best_loss, best_epoch, best_tensors = epoch.validation_loss, number, tuple(network.get_weights())
        is_last = number == epochs or number - best_epoch == patience
        if number in PAPER_EPOCHS or is_last:
            kept[number] = tuple(network.get_weights())
        if is_last:
            break
    return Fitted(best_epoch, dict(sorted((kept | {best_epoch: best_tensors}).items())))


def _sums(log_odds: Any, targets: Any, weights: Any) -> Any:
    losses = weights * tf.nn.sigmoid_cross_entropy_with_logits(targets, log_odds)
    is_right = tf.cast(tf.equal(log_odds > 0, targets > 0.5), tf.float32)
    by_class = [weights[..., 0] * share for share in (targets[..., 0], 1 - targets[..., 0])]
    totals = [losses, weights, *(each * is_right[..., 0] for each in by_class), *by_class]
    return tf.stack([tf.reduce_sum(each) for each in totals])


def _means(sums: Sequence[FloatArray]) -> tuple[float, float]:
    loss, weight, *by_class = np.sum(sums, axis=0)
    right, all_of_class = np.reshape(by_class, (2, 2))
    return float(loss / max(weight, 1e-9)), float(np.mean(right / np.maximum(all_of_class, 1e-9)))
