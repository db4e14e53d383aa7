"""The paper's four frozen networks, each from pictures to pooled embeddings."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sadc_platform.engine.arrays import ByteArray, FloatArray
from sadc_platform.engine.detectors.kinds import KINDS
from sadc_platform.engine.detectors.neural.runtime import Network, keras, tf
from sadc_platform.engine.detectors.neural.weights import HUGGING_FACE, Weights, how_to_supply
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.pictures import SIDE

EMBEDDING_WIDTHS = {"resnet50": 2048, "vgg19": 512, "densenet121": 1024, "efficientnetb7": 2560}

# Larger batches are no faster on a processor, and are what makes these networks run out of memory.
BATCH_PICTURES = 8

_APPLICATIONS = {"vgg19": keras.applications.VGG19, "efficientnetb7": keras.applications.EfficientNetB7}


def preprocess(kind: str, pictures: Any) -> Any:
    """Scale RGB values from 0 to 255 as each network's were when it was trained."""
    if kind in HUGGING_FACE:
        return keras.applications.imagenet_utils.preprocess_input(pictures, mode="torch")
    # EfficientNet's first layers do this themselves.
    return keras.applications.vgg19.preprocess_input(pictures) if kind == "vgg19" else pictures


def frozen_network(weights: Weights) -> Network:
    try:
        if weights.kind in HUGGING_FACE:
            import keras_hub

            network = keras_hub.models.Backbone.from_preset(str(weights.path.parent))
        else:
            application = _APPLICATIONS[weights.kind]
            network = application(include_top=False, weights=str(weights.path), input_shape=(SIDE, SIDE, 3))
    # Each format's reader has errors of its own.
    except Exception as error:
        raise _not_weights(weights) from error
    if network.output_shape[-1] != EMBEDDING_WIDTHS[weights.kind]:
        raise _not_weights(weights)
    network.trainable = False
    return network


def _not_weights(weights: Weights) -> BadInputError:
    return BadInputError(f"{weights.path.name} holds no {KINDS[weights.kind]} weights. {how_to_supply(weights.kind)}")


@lru_cache(maxsize=1)
def embedder(weights: Weights) -> Callable[[ByteArray], FloatArray]:
    """Return the forward pass: (pictures, SIDE, SIDE, 3) -> (pictures, width). One backbone stays loaded."""
    network, pool = frozen_network(weights), keras.layers.GlobalAveragePooling2D()
    forward = tf.function(
        lambda pictures: pool(network(preprocess(weights.kind, tf.cast(pictures, tf.float32)), training=False)),
        input_signature=[tf.TensorSpec((None, SIDE, SIDE, 3), tf.uint8)],
        autograph=False,
    )
    return lambda pictures: forward(pictures).numpy()
