"""A hash's state cannot be stored between requests, so a recording's hash is a chain over its blocks."""

import hashlib
from functools import partial, reduce
from pathlib import Path

from sadc_platform.stores.base import BLOCK_BYTES


def content_hash(path: Path) -> str:
    """Return the hash that a file would have if it were uploaded."""
    with path.open("rb") as file:
        return reduce(chained, iter(partial(file.read, BLOCK_BYTES), b""), "")


def chained(running_hash: str, block: bytes) -> str:
    chain = hashlib.sha256(running_hash.encode())
    chain.update(block)
    return chain.hexdigest()
