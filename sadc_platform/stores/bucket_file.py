"""A file in a bucket, read by ranges, so that probing a recording or cutting a clip fetches only what it looks at."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from boto3.s3.transfer import TransferConfig

from sadc_platform.stores.copies import copy_path, make_copy, use_copy
from sadc_platform.stores.s3 import s3

_FIRST_FETCH_BYTES = 256 * 2**10
_LARGEST_FETCH_BYTES = 8 * 2**20

TRANSFERS = TransferConfig(max_concurrency=4, io_chunksize=2**20)


@dataclass(frozen=True)
class BucketFile:
    bucket: str
    key: str
    copies: Path

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def _copy(self) -> Path:
        return copy_path(self.copies, f"{self.bucket}/{self.key}")

    def fetched(self) -> Path | None:
        return self._copy if use_copy(self._copy) else None

    def fetch(self) -> Path:
        def download(path: Path) -> None:
            with s3() as client:
                client.download_file(self.bucket, self.key, str(path), Config=TRANSFERS)

        if not self.fetched():
            make_copy(self._copy, _size_of(self.bucket, self.key), download)
        return self._copy

    def open(self, mode: str = "rb") -> IO[bytes]:
        if copy := self.fetched():
            return copy.open(mode)
        return io.BufferedReader(_Ranges(self.name, _size_of(self.bucket, self.key), self._read))

    def _read(self, start: int, stop: int) -> bytes:
        with s3() as client:
            return client.get_object(Bucket=self.bucket, Key=self.key, Range=f"bytes={start}-{stop - 1}")["Body"].read()


@lru_cache(maxsize=4096)
def _size_of(bucket: str, key: str) -> int:
    with s3() as client:
        return client.head_object(Bucket=bucket, Key=key)["ContentLength"]


class _Ranges(io.RawIOBase):
    """Fetches twice as much each time that reading carries straight on, and little again after a jump."""

    def __init__(self, name: str, size: int, read: Callable[[int, int], bytes]) -> None:
        self.name, self._size, self._read = name, size, read
        self._position, self._start, self._held = 0, 0, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = max({os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        if self._position >= self._size:
            return 0
        if not 0 <= (at := self._position - self._start) < len(self._held):
            ahead = min(2 * len(self._held), _LARGEST_FETCH_BYTES) if 0 <= at < 2 * len(self._held) else 0
            stop = min(self._position + max(len(buffer), ahead, _FIRST_FETCH_BYTES), self._size)
            self._held, self._start, at = self._read(self._position, stop), self._position, 0
        count = min(len(buffer), len(self._held) - at)
        buffer[:count] = memoryview(self._held)[at : at + count]
        self._position += count
        return count
