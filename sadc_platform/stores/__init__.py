"""Where files are kept: the data folder, or an S3 bucket."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.conf import settings

from sadc_platform.connections import LONGEST_OUTAGE_SECONDS
from sadc_platform.stores.base import Store, StoreError
from sadc_platform.stores.disk import DiskStore


def store() -> Store:
    return _bucket(settings.S3_URL, settings.COPIES_DIR) if settings.S3_URL else DiskStore(settings.MEDIA_ROOT)


def check_store() -> None:
    """Raise `StoreError` if it cannot be reached."""
    next(store().entries(), None)


def wait_for_store(is_no_longer_wanted: Callable[[], bool]) -> None:
    deadline = time.monotonic() + LONGEST_OUTAGE_SECONDS
    while time.monotonic() < deadline and not is_no_longer_wanted():
        # The pause comes first, because a store that is half up can list files that it cannot read.
        time.sleep(3)
        with suppress(StoreError):
            check_store()
            return


@cache
def _bucket(url: str, copies: Path) -> Store:
    # Importing boto3 takes a third of a second, which an installation with no bucket is spared.
    from sadc_platform.stores.bucket import BucketStore

    return BucketStore(url, copies)
