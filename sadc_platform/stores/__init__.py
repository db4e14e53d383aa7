"""Where files are kept: the data folder, or an S3 bucket."""

from functools import cache
from pathlib import Path

from django.conf import settings

from sadc_platform.stores.base import Store
from sadc_platform.stores.disk import DiskStore


def store() -> Store:
    return _bucket(settings.S3_URL, settings.COPIES_DIR) if settings.S3_URL else DiskStore(settings.MEDIA_ROOT)


@cache
def _bucket(url: str, copies: Path) -> Store:
    # Importing boto3 takes a third of a second, which an installation with no bucket is spared.
    from sadc_platform.stores.bucket import BucketStore

    return BucketStore(url, copies)
