"""A test match's window scores as stored: a safetensors file with each contender's, in millionths."""

from collections.abc import Mapping, Sequence

import numpy as np
from safetensors.numpy import load, save

from sadc_platform.engine.arrays import FloatArray

_STEPS = 1e6


def pack_scores(scores: Mapping[str, Sequence[float]]) -> bytes:
    return save({name: np.rint(np.multiply(each, _STEPS)).astype(np.int32) for name, each in scores.items()})


def unpack_scores(packed: bytes | memoryview) -> dict[str, FloatArray]:
    return {name: steps / _STEPS for name, steps in load(bytes(packed)).items()}
