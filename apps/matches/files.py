"""Reach a part's stored files."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from django.core.files.storage import default_storage

from apps.matches.models import FeatureFile, Part, part_folder
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.features.frames import Features, join_parts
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
    return _features(part.id, part.track, part.duration)


def _features(part_id: UUID | str, track: int, duration: float) -> Features:
    """Map the features into memory, so that only the frames that are looked at are read."""
    stored = FeatureFile.objects.get(part__id=part_id, track=track)
    return Features(np.load(local_path(stored.file.name), mmap_mode="r"), duration)


def hear(layout: Sequence[Sequence[Any]]) -> Hearing:
    """Read the sound of a match as it is or was laid out: see `Match.layout`."""
    joined = join_parts([_features(*part) for part in layout])
    return Hearing(Features(np.array(joined.frames), joined.duration), local_path(f"{part_folder(layout[0][0])}/cache"))
