"""Recordings that are read straight from a bucket."""

import os
import uuid
from dataclasses import replace

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.admission import admit
from sadc_platform.engine.media.container import RECORDING_SUFFIXES
from sadc_platform.stores import bucket_file, copies
from sadc_platform.stores.base import StoreError
from sadc_platform.stores.bucket import BucketStore
from sadc_platform.stores.s3 import s3
from tests.support.recordings import ffmpeg
from tests.support.services import BUCKET


@pytest.fixture
def bucket(tmp_path):
    (tmp_path / "copies").mkdir()
    return BucketStore(f"s3://{BUCKET}/{uuid.uuid4()}", tmp_path / "copies")


def verdict(source):
    try:
        return replace(admit(source, max_seconds=3600), path=None)
    except BadInputError as error:
        return str(error)


def test_each_sample_is_admitted_or_refused_as_from_a_disk_and_none_is_copied(bucket, samples, tmp_path):
    paths = [path for path in (samples / "containers").iterdir() if path.suffix in RECORDING_SUFFIXES]
    assert len(paths) > 5
    for path in paths:
        bucket.move_in(path, path.name)
        assert verdict(bucket.source(path.name)) == verdict(path)
    assert not list((tmp_path / "copies").iterdir())


def test_admission_fetches_little_and_a_failure_at_any_point_is_never_blamed_on_the_file(
    bucket, match_video, tmp_path, monkeypatch
):
    path = ffmpeg(tmp_path / "long.mp4", "-stream_loop 9 -i", match_video, "-c copy")
    bucket.move_in(path, "long.mp4")
    fetched, read, good_reads = [], bucket_file.BucketFile._read, None

    def counted(file, start, stop):
        if len(fetched) == good_reads:
            raise StoreError("Away.")
        fetched.append(stop - start)
        return read(file, start, stop)

    monkeypatch.setattr(bucket_file.BucketFile, "_read", counted)
    assert verdict(bucket.source("long.mp4")) == verdict(path)
    assert sum(fetched) < path.stat().st_size / 3
    for good_reads in range(len(fetched)):  # noqa: B007
        fetched.clear()
        with pytest.raises(StoreError):
            verdict(bucket.source("long.mp4"))


def test_a_piece_that_was_stored_and_never_acknowledged_is_replaced(bucket):
    bucket.append("a/file", 0, b"one ", ends_block=False)
    bucket.append("a/file", 4, b"lost and long", ends_block=False)
    assert bucket.append("a/file", 4, b"two", ends_block=True) == b"one two"
    for _ in range(2):
        bucket.seal("a/file", 7)
    assert [(entry.name, bucket.local_path(entry.name).read_bytes()) for entry in bucket.entries()] == [
        ("a/file", b"one two")
    ]


def test_deleting_an_unfinished_upload_aborts_its_parts(bucket):
    def unfinished():
        with s3() as client:
            return [
                each for each in client.list_multipart_uploads(Bucket=BUCKET).get("Uploads", []) if name in each["Key"]
            ]

    name = f"a/{uuid.uuid4()}"
    bucket.append(name, 0, b"block", ends_block=True)
    assert len(unfinished()) == 1
    bucket.delete("a/")
    assert (unfinished(), list(bucket.entries())) == ([], [])


def test_a_copy_that_is_not_used_is_dropped_and_fetched_again(bucket, short_clip, tmp_path):
    for name in ("old", "new"):
        bucket.move_in(short_clip, name)
    old, new = bucket.local_path("old"), bucket.local_path("new")
    os.utime(old, (0, 0))
    copies.drop_copies(tmp_path / "copies")
    assert (old.exists(), new.exists()) == (False, True)
    assert bucket.local_path("old").read_bytes() == short_clip.read_bytes()
