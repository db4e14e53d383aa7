"""A backup is a ZIP file of `rows/TABLE.jsonl`, `files/NAME` and this description of them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import IO, Self
from zipfile import ZipFile

from sadc_platform.engine.errors import BadInputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass
class Manifest:
    made_at: str
    migrations: list[tuple[str, str]]
    signing_key: str
    columns: dict[str, list[str]] = field(default_factory=dict)
    row_counts: dict[str, int] = field(default_factory=dict)
    sha256: dict[str, str] = field(default_factory=dict)
    # Named by a row, and not in the store.
    missing: list[str] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    def write(self, archive: ZipFile) -> None:
        archive.writestr(MANIFEST, json.dumps(asdict(self), indent=1))

    @classmethod
    def read(cls, archive: ZipFile) -> Self:
        content = json.loads(archive.read(MANIFEST))
        if content["format_version"] > FORMAT_VERSION:
            raise BadInputError("This backup is from a newer SADC. Update SADC first.")
        manifest = cls(**content | {"migrations": [(app, name) for app, name in content["migrations"]]})
        if outside := [name for name in manifest.sha256 if {"", ".", ".."} & set(name.split("/"))]:
            raise BadInputError(f"This backup names a file outside the store: {outside[0]!r}.")
        return manifest


def rows_entry(table: str) -> str:
    return f"rows/{table}.jsonl"


def file_entry(name: str) -> str:
    return f"files/{name}"


class Hashing:
    """Reads a file once through, hashing it and reporting each number of bytes read."""

    def __init__(self, file: IO[bytes], on_read: Callable[[int], None]) -> None:
        self._file, self._on_read, self.sha256 = file, on_read, hashlib.sha256()

    def read(self, size: int = -1, /) -> bytes:
        self.sha256.update(content := self._file.read(size))
        self._on_read(len(content))
        return content
