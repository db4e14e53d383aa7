"""Reach a part's stored files."""

import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from django.core.files.storage import default_storage

from apps.matches.models import FeatureFile, Part, part_folder
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.features.frames import Features, join_parts, lengthened
from sadc_platform.engine.media.probe import Recording, probe


def local_path(name: str | None) -> Path:
    return Path(default_storage.path(name or ""))


def plain_file_name(file_name: str) -> str:
    name = "".join(letter for letter in file_name if letter.isprintable() or letter.isspace())
    return " ".join(name.replace("\\", "/").rpartition("/")[2].split())[-255:] or "Unnamed"


def remove_folder(name: str) -> None:
    shutil.rmtree(local_path(name), ignore_errors=True)


def recording_of(part: Part) -> Recording:
    return recording_in(part.original.name, part.track)


@lru_cache(maxsize=512)
def recording_in(stored_name: str | None, track: int | None) -> Recording:
    """A stored file never changes, and reading a long one's header takes a noticeable time."""
    return probe(local_path(stored_name), track=track)


def stored_features(part_id: UUID | str, track: int, duration: float) -> Features:
    """Map the features into memory, so that only the frames that are looked at are read."""
    stored = FeatureFile.objects.get(part__id=part_id, track=track)
    return lengthened(np.load(local_path(stored.file.name), mmap_mode="r"), duration)


def features_of(layout: Sequence[Sequence[Any]]) -> Features:
    """Return the features of a match as it is or was laid out: see `Match.layout`."""
    return join_parts([stored_features(*part) for part in layout])


def hear(layout: Sequence[Sequence[Any]]) -> Hearing:
    joined = features_of(layout)
    return Hearing(Features(np.array(joined.frames), joined.duration), local_path(f"{part_folder(layout[0][0])}/cache"))
