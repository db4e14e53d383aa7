"""Find a backbone's ImageNet weights: in the operator's folder, or else on their hub."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sadc_platform.engine.detectors.kinds import KINDS
from sadc_platform.engine.detectors.model_file import WeightsId
from sadc_platform.engine.errors import BadInputError

FOLDER_VARIABLE = "SADC_WEIGHTS_DIR"

HUGGING_FACE = {"resnet50": "timm/resnet50.a1_in1k", "densenet121": "timm/densenet121.tv_in1k"}
_HUGGING_FACE_FILES = ("model.safetensors", "config.json")

# keras-hub cannot convert these two. The checksums are those in keras.applications.
KERAS_FILES = {
    "vgg19": (
        "https://storage.googleapis.com/tensorflow/keras-applications/vgg19/"
        "vgg19_weights_tf_dim_ordering_tf_kernels_notop.h5",
        "253f8cb515780f3b799900260a226db6",
    ),
    "efficientnetb7": (
        "https://storage.googleapis.com/keras-applications/efficientnetb7_notop.h5",
        "cbcfe4450ddf6f3ad90b1b398090fe4a",
    ),
}


@dataclass(frozen=True)
class Weights:
    kind: str
    path: Path
    id: WeightsId


def find_weights(kind: str, wanted: WeightsId | None = None) -> Weights:
    """Return a backbone's weights: the very ones in `wanted`, if a model has been trained on some."""
    names = _file_names(kind)
    folder = Path(os.environ.get(FOLDER_VARIABLE, ""), kind).expanduser()
    if os.environ.get(FOLDER_VARIABLE) and folder.is_dir():
        if missing := [name for name in names if not (folder / name).is_file()]:
            raise BadInputError(f"{FOLDER_VARIABLE} has a folder {kind} without {missing[0]}. {how_to_supply(kind)}")
        path, revision = folder / names[0], "main"
    else:
        path, revision = _download(kind, wanted.revision if wanted else "main")
    found = WeightsId(_sha256(path, path.stat().st_mtime_ns), revision)
    if wanted and wanted.sha256 != found.sha256:
        raise BadInputError(
            f"This model was trained on other {KINDS[kind]} weights than those at hand. Put the {names[0]} whose "
            f"SHA-256 begins {wanted.sha256[:12]} in {FOLDER_VARIABLE}/{kind}, or train the model again."
        )
    return Weights(kind, path, found)


def how_to_supply(kind: str) -> str:
    source = f"https://huggingface.co/{HUGGING_FACE[kind]}" if kind in HUGGING_FACE else KERAS_FILES[kind][0]
    return (
        f"Fetch {' and '.join(_file_names(kind))} from {source} into a folder named {kind}, set {FOLDER_VARIABLE} to "
        "the folder above it, and start SADC again. The spotter needs no download."
    )


def _file_names(kind: str) -> tuple[str, ...]:
    return _HUGGING_FACE_FILES if kind in HUGGING_FACE else (KERAS_FILES[kind][0].rpartition("/")[2],)


def _download(kind: str, revision: str) -> tuple[Path, str]:
    try:
        if kind in HUGGING_FACE:
            snapshot = _snapshot(HUGGING_FACE[kind], revision)
            return snapshot / _HUGGING_FACE_FILES[0], snapshot.name
        from sadc_platform.engine.detectors.neural.runtime import keras

        keras.config.disable_interactive_logging()
        origin, checksum = KERAS_FILES[kind]
        return Path(keras.utils.get_file(origin=origin, file_hash=checksum, cache_subdir="models")), revision
    # Keras reports a failed download as a bare Exception.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160].rstrip(".")
        raise BadInputError(
            f"The ImageNet weights for {KINDS[kind]} could not be downloaded ({cause}). {how_to_supply(kind)}"
        ) from error


def _snapshot(repository: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    files = list(_HUGGING_FACE_FILES)
    # Once they are here, nothing more is asked of the network.
    with suppress(OSError):
        held = Path(snapshot_download(repository, revision=revision, allow_patterns=files, local_files_only=True))
        if all((held / name).is_file() for name in files):
            return held
    with disable_progress_bars():
        return Path(snapshot_download(repository, revision=revision, allow_patterns=files))


@lru_cache(maxsize=8)
def _sha256(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
