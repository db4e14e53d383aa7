"""What the spotter hears each second, and what it should answer."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.model_file import MOST_LABELS
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS, VOICING_STEPS_PER_DB
from sadc_platform.engine.formats.labels import EVENT
from sadc_platform.engine.truth import TrueEvent, Truth, seconds_covered

# The columns. All are near 0 in ordinary play, so that padding with zeros adds ordinary play.
LEVELS, FLUTTER, VOICING, WHISTLE = slice(0, 16), slice(16, 24), 24, 25
EXCITEMENT, LASTING_EXCITEMENT, LASTING_LEVEL = 26, 27, 28
INPUT_WIDTH = 29

FEWEST_EXAMPLES_OF_A_TYPE = 10

# The answer should rise at an event's time and hold briefly. People mark a little early or late, so the seconds on
# either side count neither way.
_RIGHT_FOR_SECONDS = 3
_UNCLEAR_BEFORE_SECONDS, _UNCLEAR_AFTER_SECONDS = 1, 6
_CROWD_LEVELS = slice(3, 13)
_PIECE_SECONDS = 600


def spotter_inputs(hearing: Hearing) -> FloatArray:
    """Return (seconds, INPUT_WIDTH)."""
    frames, excitement = hearing.features.frames, hearing.excitement
    inputs = np.zeros((hearing.seconds, INPUT_WIDTH), np.float32)
    for first in range(0, len(inputs), _PIECE_SECONDS):
        rise_db = hearing.background.rise_db(frames, first * FRAME_RATE, (first + _PIECE_SECONDS) * FRAME_RATE)
        grouped = _by_second(rise_db.clip(-15, 30)) @ np.repeat(np.eye(16, dtype=np.float32), MEL_BANDS // 16, 0) / 4
        piece = inputs[first : first + _PIECE_SECONDS]
        piece[:, LEVELS] = grouped.mean(axis=1) / 10
        piece[:, FLUTTER] = (grouped[..., ::2] + grouped[..., 1::2]).std(axis=1) / 10
    inputs[:, VOICING] = _by_second(frames["voicing"][:, None]).mean(axis=(1, 2)) / VOICING_STEPS_PER_DB / 5
    # Voicing is not relative to the background, and flutter never falls to nothing. These are their usual values.
    inputs[:, FLUTTER] -= 0.9
    inputs[:, VOICING] -= 1.4
    inputs[np.minimum(np.array(excitement.whistles, int), len(inputs) - 1), WHISTLE] = 1
    strength = excitement.scores / (1 - excitement.scores)
    inputs[:, EXCITEMENT] = np.log(strength + 0.1) + 1.2
    inputs[:, LASTING_EXCITEMENT] = _lasting(inputs[:, EXCITEMENT])
    inputs[:, LASTING_LEVEL] = _lasting(inputs[:, _CROWD_LEVELS].mean(axis=1))
    return inputs


def _lasting(values: FloatArray) -> FloatArray:
    """Return the level that holds from a second before to three after, which a shout or a kick does not raise."""
    least: FloatArray = sliding_window_view(np.pad(values, (1, 3), "edge"), 5).min(axis=1)
    return least


def _by_second(values: FloatArray) -> FloatArray:
    """(frames, columns) -> (seconds, FRAME_RATE, columns)"""
    return np.pad(values, [(0, -len(values) % FRAME_RATE), (0, 0)], "edge").reshape(-1, FRAME_RATE, values.shape[1])


def learnable_types(truths: Sequence[Truth]) -> tuple[str, ...]:
    counts = Counter(event.label for truth in truths for event in truth.events if event.label != EVENT)
    return tuple(label for label, count in counts.most_common(MOST_LABELS) if count >= FEWEST_EXAMPLES_OF_A_TYPE)


def spotter_targets(
    truth: Truth, inputs: FloatArray, labels: Sequence[str], *, with_reviewed: bool
) -> tuple[FloatArray, FloatArray]:
    """Return targets and weights for "any event" and then each label: (seconds, 1 + labels) each.

    Each event's seconds share a weight of 1, an ordinary second has 1 to itself, and an unknown one has none.
    """
    seconds = np.arange(len(inputs))[:, None] + np.array([0.0, 1.0])
    is_known = seconds_covered(seconds, truth.known(with_reviewed=with_reviewed)) > 0.5
    targets = np.zeros((len(inputs), 1 + len(labels)), np.float32)
    is_ordinary = np.repeat(is_known[:, None], targets.shape[1], axis=1)
    columns = {label: number for number, label in enumerate(labels, 1)}
    for event in truth.events:
        own = [*([0] if event.is_key else []), *([columns[event.label]] if event.label in columns else [])]
        right, shares = _right_seconds(event, inputs)
        targets[right, own] += (shares * is_known[right])[:, None]
        # An untyped event may be of any type.
        is_ordinary[_unclear_seconds(event), slice(None) if event.label == EVENT else own] = False
    is_right = targets > 0
    return is_right.astype(np.float32), np.where(is_right, targets, is_ordinary).astype(np.float32)


def _right_seconds(event: TrueEvent, inputs: FloatArray) -> tuple[slice, FloatArray]:
    start, end = (event.start, event.end) if event.is_rough else (event.time, event.time + _RIGHT_FOR_SECONDS)
    first = min(max(round(start), 0), len(inputs) - 1)
    right = slice(first, min(max(round(end), first + 1), len(inputs)))
    # Where a label gives only a span, its moment is most likely where the crowd reacts.
    shares = np.exp(inputs[right, EXCITEMENT] * event.is_rough)
    return right, shares / shares.sum()


def _unclear_seconds(event: TrueEvent) -> slice:
    around = (event.time - _UNCLEAR_BEFORE_SECONDS, event.time + _UNCLEAR_AFTER_SECONDS)
    start, end = (event.start, event.end) if event.is_rough else around
    return slice(max(math.floor(start), 0), math.ceil(end))
