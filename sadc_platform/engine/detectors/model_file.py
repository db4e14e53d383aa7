"""A trained model, and its file: safetensors with a JSON description, so that opening one runs no code."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.kinds import EPOCHS, SPOTTER, Settings
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.frames import FEATURE_VERSION

# Fixes the networks' layers and inputs too. A change to either needs a new version, and the old one must still open.
FORMAT_VERSION = 1
SUFFIX = ".sadc"
LARGEST_FILE_BYTES = 50 * 10**6
MOST_LABELS = 50

_MOST_TENSORS = 1000
_LONGEST_DESCRIPTION = 100_000
_LARGEST_THRESHOLD = 1e6
_LABEL = re.compile(r"[^\x00\ud800-\udfff]{1,1000}")
# A revision becomes part of an address and of a path.
_NAME_OF_WEIGHTS = re.compile(r"[0-9A-Za-z_-]{1,64}")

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
    try:
        _require(path.stat().st_size <= LARGEST_FILE_BYTES)
        with safe_open(path, "numpy") as file:
            text, names = file.metadata()["sadc"], sorted(file.keys())
            _require(len(text) <= _LONGEST_DESCRIPTION and len(names) <= _MOST_TENSORS)
            described = json.loads(text)
            if described["format_version"] > FORMAT_VERSION or described["feature_version"] > FEATURE_VERSION:
                raise BadInputError("This model was made by a newer SADC. Upgrade SADC to use it.")
            _require(all(file.get_slice(name).get_dtype() == "F32" for name in names))
            tensors = tuple(file.get_tensor(name) for name in names)
        return _checked_model(described, tensors)
    except (SafetensorError, KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise BadInputError(DAMAGED) from error


def _checked_model(described: dict[str, Any], tensors: tuple[FloatArray, ...]) -> Model:
    settings, epoch, threshold = Settings(**described["settings"]), described["epoch"], described["threshold"]
    labels, key_labels = described["labels"], described["key_labels"]
    weights = None
    if (named := described["weights"]) is not None:
        weights = WeightsId(named["sha256"], named["revision"])
        _require(_NAME_OF_WEIGHTS.fullmatch(weights.sha256) and _NAME_OF_WEIGHTS.fullmatch(weights.revision))
    _require(isinstance(labels, list) and isinstance(key_labels, list))
    _require(all(map(_LABEL.fullmatch, labels + key_labels)))
    _require(len(labels) <= (MOST_LABELS if settings.kind == SPOTTER else 0))
    _require(0 <= epoch <= EPOCHS[-1] and abs(threshold) <= _LARGEST_THRESHOLD)
    _require(all(np.isfinite(tensor).all() for tensor in tensors))
    return Model(settings, tensors, int(epoch), float(threshold), tuple(labels), tuple(key_labels), weights)


def _require(condition: object) -> None:
    if not condition:
        raise BadInputError(DAMAGED)
