"""Reach a part's stored files."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np

from apps.jobs.spare_files import discard_folder
from apps.matches.models import FeatureFile, Part, part_folder
from sadc_platform.confinement import confined
from sadc_platform.connections import release_while_waiting
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.features.frames import Features, join_parts, lengthened
from sadc_platform.engine.media.probe import Recording, probe
from sadc_platform.engine.media.tracks import Track, list_tracks
from sadc_platform.stores import store

CACHE_FOLDER = "cache"


def local_path(name: str | None) -> Path:
    return store().local_path(name or "")


def plain_file_name(file_name: str) -> str:
    name = "".join(letter for letter in file_name if letter.isprintable() or letter.isspace())
    return " ".join(name.replace("\\", "/").rpartition("/")[2].split())[-255:] or "Unnamed"


def recording_of(part: Part) -> Recording:
    return recording_in(part.original.name, part.track)


@lru_cache(maxsize=512)
def recording_in(stored_name: str | None, track: int | None) -> Recording:
    """A stored file never changes, and reading a long one's header takes a noticeable time."""
    return confined(probe, store().source(stored_name or ""), track=track)


def tracks_of(part: Part) -> list[Track]:
    return confined(list_tracks, store().source(part.original.name or ""))


def stored_features(part_id: UUID | str, track: int, duration: float) -> Features:
    """Map the features into memory, so that only the frames that are looked at are read."""
    stored = FeatureFile.objects.get(part__id=part_id, track=track)
    release_while_waiting()
    return lengthened(np.load(local_path(stored.file.name), mmap_mode="r"), duration)


def features_of(layout: Sequence[Sequence[Any]]) -> Features:
    """Return the features of a match as it is or was laid out: see `Match.layout`."""
    return join_parts([stored_features(*part) for part in layout])


def hear(layout: Sequence[Sequence[Any]]) -> Hearing:
    joined = features_of(layout)
    return Hearing(Features(np.array(joined.frames), joined.duration), _PartCache(layout[0][0]))


def cache_folder(part_id: UUID) -> str:
    return f"{part_folder(part_id)}/{CACHE_FOLDER}"


@dataclass(frozen=True)
class _PartCache:
    part_id: UUID

    def get(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError), store().source(f"{cache_folder(self.part_id)}/{name}").open("rb") as file:
            return file.read()
        return None

    def __setitem__(self, name: str, content: bytes) -> None:
        store().write(f"{cache_folder(self.part_id)}/{name}", io.BytesIO(content))
        # The match may have been deleted meanwhile, and then nothing of it may be left behind.
        if not Part.objects.filter(id=self.part_id).exists():
            discard_folder(part_folder(self.part_id))
