"""TensorFlow and Keras, loaded quietly. Only this package imports them, and only when a trained model is wanted."""

import os
from collections.abc import Sequence
from typing import Any

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.model_file import DAMAGED
from sadc_platform.engine.errors import BadInputError

__all__ = ["Network", "keras", "seed_everything", "set_tensors", "tf"]

Network = Any

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

# TensorFlow's native code announces itself on stderr before it reads any setting for logs.
_stderr = os.dup(2)
try:
    with open(os.devnull, "wb") as _nowhere:  # noqa: PTH123
        os.dup2(_nowhere.fileno(), 2)
    import keras
    import tensorflow as tf

    # Training and inference are separate processes, and each would otherwise claim the whole of a GPU.
    for _gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(_gpu, True)
finally:
    os.dup2(_stderr, 2)
    os.close(_stderr)

tf.get_logger().setLevel("ERROR")
tf.config.experimental.enable_op_determinism()


def seed_everything(seed: int) -> None:
    keras.utils.set_random_seed(seed)


def set_tensors(network: Network, tensors: Sequence[FloatArray]) -> Network:
    try:
        network.set_weights(tensors)
    except ValueError as error:
        raise BadInputError(DAMAGED) from error
    return network
