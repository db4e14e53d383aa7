"""Reach a part's stored files."""

import shutil
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage

from apps.matches.models import Part
from sadc_platform.engine.features.frames import Features
from sadc_platform.engine.media.probe import Recording, probe


def local_path(name: str | None) -> Path:
    return Path(default_storage.path(name or ""))


def plain_file_name(file_name: str) -> str:
    name = "".join(letter for letter in file_name if letter.isprintable() or letter.isspace())
    return " ".join(name.replace("\\", "/").rpartition("/")[2].split())[-255:] or "Unnamed"


def remove_folder(name: str) -> None:
    shutil.rmtree(local_path(name), ignore_errors=True)


def recording_of(part: Part) -> Recording:
    return probe(local_path(part.original.name), track=part.track)


def features_of(part: Part) -> Features:
    """Map the features into memory, so that only the frames that are looked at are read."""
    stored = part.feature_files.get(track=part.track)
    return Features(np.load(local_path(stored.file.name), mmap_mode="r"), part.duration)
