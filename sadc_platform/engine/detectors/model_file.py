"""A trained model, and its file: safetensors with a JSON description, so that opening one runs no code."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.frames import FEATURE_VERSION

# Fixes the networks' layers and inputs too. A change to either needs a new version, and the old one must still open.
FORMAT_VERSION = 1
SUFFIX = ".sadc"
LARGEST_FILE_BYTES = 50 * 10**6
MOST_LABELS = 50

DAMAGED = "This is not a SADC model file, or it is damaged. Download it again from the model's page."


@dataclass(frozen=True)
class WeightsId:
    """Which ImageNet weights a classifier stands on. They are not in its file."""

    sha256: str
    revision: str = "main"


@dataclass(frozen=True)
class Model:
    settings: Settings
    tensors: tuple[FloatArray, ...]
    epoch: int
    # The log-odds that scores 0.5, from which a window or a moment counts as an event.
    threshold: float = 0.0
    # The event types that it scores, and those of them that it may name a moment.
    labels: tuple[str, ...] = ()
    key_labels: tuple[str, ...] = ()
    weights: WeightsId | None = None


def write_model(model: Model, path: Path) -> None:
    described = {
        "format_version": FORMAT_VERSION,
        "feature_version": FEATURE_VERSION,
        "settings": asdict(model.settings),
        "epoch": model.epoch,
        "threshold": model.threshold,
        "labels": model.labels,
        "key_labels": model.key_labels,
        "weights": model.weights and asdict(model.weights),
    }
    tensors = {f"{number:03}": np.ascontiguousarray(tensor) for number, tensor in enumerate(model.tensors)}
    path.write_bytes(save(tensors, {"sadc": json.dumps(described)}))


def read_model(path: Path) -> Model:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise BadInputError(DAMAGED)
    try:
        with safe_open(path, "numpy") as file:
            described = json.loads(file.metadata()["sadc"])
            if described["format_version"] > FORMAT_VERSION or described["feature_version"] > FEATURE_VERSION:
                raise BadInputError("This model was made by a newer SADC. Upgrade SADC to use it.")
            tensors = tuple(file.get_tensor(name).astype(np.float32) for name in sorted(file.keys()))
        weights = described["weights"] and WeightsId(*(str(described["weights"][at]) for at in ("sha256", "revision")))
        labels, key_labels = (tuple(map(str, described[name])) for name in ("labels", "key_labels"))
        settings, epoch, threshold = Settings(**described["settings"]), described["epoch"], described["threshold"]
        model = Model(settings, tensors, int(epoch), float(threshold), labels, key_labels, weights)
    except (SafetensorError, KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise BadInputError(DAMAGED) from error
    if (
        len(labels) > MOST_LABELS
        or not math.isfinite(model.threshold)
        or not all(np.isfinite(t).all() for t in tensors)
    ):
        raise BadInputError(DAMAGED)
    return model
