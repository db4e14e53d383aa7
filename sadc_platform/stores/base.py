from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from sadc_platform.engine.media.source import Source

# A file arrives in blocks of this size. S3 takes 10,000 of them, each of 5 MiB or more but for the last.
# The content hash is a chain over them, so changing this changes every stored hash.
BLOCK_BYTES = 8 * 2**20


class StoreError(OSError):
    """The object store cannot be reached, or refuses. A missing file is a `FileNotFoundError` instead."""


class PiecesLostError(Exception):
    """The store does not hold all that it took of a file that is arriving, which so cannot be finished."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    modified: datetime


class Readable(Protocol):
    def read(self, size: int = -1, /) -> bytes: ...


class Store(Protocol):
    """Files by name. What a name holds never changes once a row names it, so any machine may keep a copy."""

    def move_in(self, path: Path, name: str) -> None:
        """Store a local file durably. It may be gone afterwards."""

    def write(self, name: str, content: Readable) -> None:
        """Store all of the content durably, or none."""

    def source(self, name: str) -> Source:
        """Return a file for reading parts of."""

    def local_path(self, name: str) -> Path:
        """Return the whole file on this machine, fetching it if need be."""

    def delete(self, name: str) -> None:
        """Delete a file, or a folder if the name ends in a slash. It need not exist."""

    def entries(self) -> Iterator[Entry]: ...

    def free_bytes(self) -> int | None:
        """None where there is no limit to speak of."""

    def append(self, name: str, offset: int, piece: bytes, *, ends_block: bool) -> bytes | None:
        """Durably add to a file that one writer is sending, within a block. Return the block if this ends it."""

    def seal(self, name: str, size: int) -> None:
        """Make a file readable once its last block is in. This may be repeated."""
