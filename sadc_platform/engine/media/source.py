"""A recording's bytes: a file on this machine, or one elsewhere that can be read in parts or fetched whole."""

import os
from pathlib import Path
from typing import IO, Protocol


class RemoteFile(Protocol):
    @property
    def name(self) -> str: ...

    def open(self, mode: str) -> IO[bytes]: ...

    def fetch(self) -> Path: ...

    def fetched(self) -> Path | None:
        """Return this machine's copy, if it has one."""


Source = Path | RemoteFile


def fetch(source: Source) -> Path:
    return source if isinstance(source, Path) else source.fetch()


def size_of(source: Source) -> int:
    with source.open("rb") as file:
        return file.seek(0, os.SEEK_END)
