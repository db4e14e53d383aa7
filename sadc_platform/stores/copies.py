"""This machine's copies of files in a bucket. Each is only a cache, and is dropped soon after its last use."""

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sadc_platform.engine.sizes import SPARE_BYTES

KEEP_UNUSED_SECONDS = 1800
# A job may be about to open it again.
_IN_USE_SECONDS = 120


def copy_path(folder: Path, url: str) -> Path:
    # FFmpeg tells some formats by their suffix.
    return folder / (hashlib.sha256(url.encode()).hexdigest() + PurePosixPath(url).suffix)


def use_copy(path: Path) -> bool:
    with suppress(FileNotFoundError):
        os.utime(path)
        return True
    return False


def make_copy(path: Path, size: int, download: Callable[[Path], None]) -> None:
    """Processes that want the same file at once wait for one download."""
    with path.with_name(f"{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not use_copy(path):
            drop_copies(path.parent)
            drop_copies(path.parent, unused_seconds=_IN_USE_SECONDS, until_free=size + SPARE_BYTES)
            download(path)


def drop_copies(folder: Path, *, unused_seconds: float = KEEP_UNUSED_SECONDS, until_free: int | None = None) -> None:
    used_at = {}
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            used_at[path] = path.stat().st_mtime
    for path in sorted(used_at, key=used_at.__getitem__):
        has_room = until_free is not None and shutil.disk_usage(folder).free >= until_free
        if has_room or used_at[path] > time.time() - unused_seconds:
            return
        path.unlink(missing_ok=True)
