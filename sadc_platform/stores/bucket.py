from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from sadc_platform.stores.base import BLOCK_BYTES, Entry, PiecesLostError, Readable
from sadc_platform.stores.bucket_file import TRANSFERS, BucketFile
from sadc_platform.stores.s3 import s3

# While a file is arriving, two objects stand beside it: the id of its multipart upload, and the bytes of a block that
# is too short yet to be one of that upload's parts.
_UPLOAD_ID, _OPEN_BLOCK = ".upload-id", ".open-block"


@contextmanager
def _as_lost() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise PiecesLostError from error


class BucketStore:
    def __init__(self, url: str, copies: Path) -> None:
        self._bucket, _, folder = url.removeprefix("s3://").partition("/")
        self._prefix, self._copies = f"{folder.strip('/')}/".lstrip("/"), copies

    def move_in(self, path: Path, name: str) -> None:
        with s3() as client:
            client.upload_file(str(path), self._bucket, self._prefix + name, Config=TRANSFERS)

    def write(self, name: str, content: Readable) -> None:
        with s3() as client:
            client.upload_fileobj(cast("IO[bytes]", content), self._bucket, self._prefix + name, Config=TRANSFERS)

    def source(self, name: str) -> BucketFile:
        return BucketFile(self._bucket, self._prefix + name, self._copies)

    def local_path(self, name: str) -> Path:
        return self.source(name).fetch()

    def delete(self, name: str) -> None:
        for each in [entry.name for entry in self.entries(name)] if name.endswith("/") else [name]:
            key = self._prefix + each
            if each.endswith(_UPLOAD_ID):
                with suppress(FileNotFoundError), s3() as client:
                    upload_id = self._get(key).decode()
                    client.abort_multipart_upload(
                        Bucket=self._bucket, Key=key.removesuffix(_UPLOAD_ID), UploadId=upload_id
                    )
            self._remove(key)
            if copy := self.source(each).fetched():
                copy.unlink(missing_ok=True)

    def entries(self, folder: str = "") -> Iterator[Entry]:
        with s3() as client:
            pages = client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=self._prefix + folder)
            for each in (each for page in pages for each in page.get("Contents", ())):
                if not each["Key"].endswith("/"):
                    yield Entry(each["Key"].removeprefix(self._prefix), each["Size"], each["LastModified"])

    def free_bytes(self) -> None:
        return None

    def append(self, name: str, offset: int, piece: bytes, *, ends_block: bool) -> bytes | None:
        key, (number, before) = self._prefix + name, divmod(offset, BLOCK_BYTES)
        # It holds more than was acknowledged if the last writer died before it could record its piece.
        with _as_lost():
            content = (self._get(key + _OPEN_BLOCK)[:before] if before else b"") + piece
        if len(content) < before + len(piece):
            raise PiecesLostError
        if not ends_block:
            self._put(key + _OPEN_BLOCK, content)
            return None
        with _as_lost(), s3() as client:
            upload_id = self._get(key + _UPLOAD_ID).decode() if number else self._upload_id(key)
            client.upload_part(Bucket=self._bucket, Key=key, UploadId=upload_id, PartNumber=number + 1, Body=content)
        return content

    def seal(self, name: str, size: int) -> None:
        key = self._prefix + name
        with suppress(FileNotFoundError), s3() as client:
            upload_id = self._get(key + _UPLOAD_ID).decode()
            pages = client.get_paginator("list_parts").paginate(Bucket=self._bucket, Key=key, UploadId=upload_id)
            client.complete_multipart_upload(
                Bucket=self._bucket,
                Key=key,
                UploadId=upload_id,
                MultipartUpload={
                    "Parts": [
                        {"PartNumber": part["PartNumber"], "ETag": part["ETag"]}
                        for page in pages
                        for part in page.get("Parts", ())
                    ]
                },
            )
        with _as_lost(), s3() as client:
            if client.head_object(Bucket=self._bucket, Key=key)["ContentLength"] != size:
                raise PiecesLostError
        self._remove(key + _OPEN_BLOCK)
        self._remove(key + _UPLOAD_ID)

    def _upload_id(self, key: str) -> str:
        with suppress(FileNotFoundError):
            return self._get(key + _UPLOAD_ID).decode()
        with s3() as client:
            upload_id = client.create_multipart_upload(Bucket=self._bucket, Key=key)["UploadId"]
        self._put(key + _UPLOAD_ID, upload_id.encode())
        return upload_id

    def _get(self, key: str) -> bytes:
        with s3() as client:
            return client.get_object(Bucket=self._bucket, Key=key)["Body"].read()

    def _put(self, key: str, content: bytes) -> None:
        with s3() as client:
            client.put_object(Bucket=self._bucket, Key=key, Body=content)

    def _remove(self, key: str) -> None:
        with suppress(FileNotFoundError), s3() as client:
            client.delete_object(Bucket=self._bucket, Key=key)
