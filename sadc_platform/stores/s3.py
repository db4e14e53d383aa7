"""One S3 client for all of a process's threads, and its errors as `OSError`s."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from sadc_platform.stores.base import StoreError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_MISSING = ("404", "NoSuchKey", "NoSuchUpload")


# Making a client is slow, and a crowd's threads would otherwise each make their own at the same moment.
_making_client = threading.Lock()


@cache
def _session() -> boto3.Session:
    """Reading S3's description takes a fifth of a second, so a forked process keeps its parent's."""
    return boto3.Session()


@cache
def _client() -> "S3Client":
    config = Config(
        connect_timeout=5,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 3},
        max_pool_connections=64,
        # Many stores other than Amazon's reject the checksums that boto3 would add of its own accord.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return _session().client("s3", config=config)


# A child must not talk over its parent's sockets.
os.register_at_fork(after_in_child=_client.cache_clear)


@contextmanager
def s3() -> Iterator["S3Client"]:
    try:
        with _making_client:
            client = _client()
        yield client
    except (BotoCoreError, Boto3Error, ClientError) as error:
        if isinstance(error, ClientError) and error.response.get("Error", {}).get("Code") in _MISSING:
            raise FileNotFoundError(errno.ENOENT, "The object store has no such file") from error
        raise StoreError(f"The object store failed (SADC_S3_URL): {error}") from error
