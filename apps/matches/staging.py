"""Where an upload's bytes go. They are written under their final name, so finishing moves nothing."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from pathlib import Path, PurePath
from typing import BinaryIO

from django.conf import settings

from apps.matches.files import local_path
from apps.matches.models import Upload, part_folder

# A hash's state cannot be stored between requests, so the content hash is a chain over blocks of this size.
# Changing it changes every stored hash.
HASH_BLOCK_BYTES = 8 * 2**20


def stored_name(upload: Upload) -> str:
    suffix = PurePath(upload.file_name).suffix.lower()
    return f"{part_folder(upload.id)}/original{suffix if re.fullmatch(r'[.][a-z0-9]{1,5}', suffix) else ''}"


def free_bytes() -> int:
    return shutil.disk_usage(settings.MEDIA_ROOT).free


def create(upload: Upload) -> None:
    path = local_path(stored_name(upload))
    path.parent.mkdir(parents=True)
    path.touch(mode=0o600)


@contextmanager
def locked(upload: Upload) -> Iterator[BinaryIO]:
    """Open the file for one writer at a time, across processes."""
    with local_path(stored_name(upload)).open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def append(file: BinaryIO, upload: Upload, piece: bytes | bytearray) -> str:
    """Write a piece durably at the upload's offset, and return the running hash with it included."""
    file.seek(upload.received)
    file.write(piece)
    file.flush()
    os.fsync(file.fileno())
    end, running_hash = upload.received + len(piece), upload.running_hash
    for start in range(upload.received - upload.received % HASH_BLOCK_BYTES, end, HASH_BLOCK_BYTES):
        block_end = min(start + HASH_BLOCK_BYTES, upload.size)
        if block_end <= end:
            file.seek(start)
            running_hash = _chained(running_hash, file.read(block_end - start))
    return running_hash


def content_hash(path: Path) -> str:
    """Return the hash that a file would have if it were uploaded."""
    with path.open("rb") as file:
        return reduce(_chained, iter(partial(file.read, HASH_BLOCK_BYTES), b""), "")


def _chained(running_hash: str, block: bytes) -> str:
    chain = hashlib.sha256(running_hash.encode())
    chain.update(block)
    return chain.hexdigest()
