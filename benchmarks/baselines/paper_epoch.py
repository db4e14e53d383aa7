"""One epoch as the paper trains: every picture goes through the frozen ResNet-50. Prints its seconds.

The pictures are ready in memory, the network is warm, and only the training windows are fed, with no validation.
"""

import sys
import time

import numpy as np

from sadc_platform.engine.detectors.neural.backbones import frozen_network
from sadc_platform.engine.detectors.neural.runtime import keras, seed_everything
from sadc_platform.engine.detectors.neural.weights import find_weights

seed_everything(0)
count, layers = int(sys.argv[1]), keras.layers
network = keras.Sequential(
    [
        keras.Input((256, 256, 3)),
        layers.Rescaling(1 / 255),
        frozen_network(find_weights("resnet50")),
        layers.GlobalAveragePooling2D(),
        *(layer for units in (128, 32) for layer in (layers.Dropout(0.3), layers.Dense(units, "relu"))),
        layers.Dense(2, "softmax"),
    ]
)
network.compile("adam", "binary_crossentropy")
random = np.random.default_rng(0)
pictures, classes = random.integers(0, 256, (count, 256, 256, 3), np.uint8), np.eye(2)[random.integers(0, 2, count)]
network.fit(pictures[:20], classes[:20], batch_size=8, verbose=0)
started = time.perf_counter()
network.fit(pictures, classes, batch_size=8, verbose=0)
print(time.perf_counter() - started)
