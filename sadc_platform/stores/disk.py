import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sadc_platform.stores.base import BLOCK_BYTES, Entry, PiecesLostError, Readable


@dataclass(frozen=True)
class DiskStore:
    root: Path

    def move_in(self, path: Path, name: str) -> None:
        target = self._place_for(name)
        path.chmod(0o600)
        _sync(path)
        try:
            path.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            with path.open("rb") as content:
                self.write(name, content)
        _sync(target.parent)

    def write(self, name: str, content: Readable) -> None:
        descriptor, draft = tempfile.mkstemp(prefix=".draft-", dir=self._place_for(name).parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                shutil.copyfileobj(content, file, 2**20)
            self.move_in(Path(draft), name)
        finally:
            Path(draft).unlink(missing_ok=True)

    def source(self, name: str) -> Path:
        return self.root / name

    def local_path(self, name: str) -> Path:
        return self.root / name

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            if name.endswith("/"):
                shutil.rmtree(self.root / name)
            else:
                (self.root / name).unlink()

    def entries(self) -> Iterator[Entry]:
        for folder, _, names in os.walk(self.root):
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    state = path.stat()
                    modified = datetime.fromtimestamp(state.st_mtime, UTC)
                    yield Entry(path.relative_to(self.root).as_posix(), state.st_size, modified)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free

    def append(self, name: str, offset: int, piece: bytes, *, ends_block: bool) -> bytes | None:
        """The bytes are written under their final name, so finishing moves nothing."""
        path = self.root / name
        if offset == 0:
            self._place_for(name).touch(mode=0o600)
            _sync(path.parent)
        self.seal(name, offset)
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(piece)
            file.flush()
            os.fsync(file.fileno())
            file.seek(offset - offset % BLOCK_BYTES)
            return file.read(offset % BLOCK_BYTES) + piece if ends_block else None

    def seal(self, name: str, size: int) -> None:
        if not (path := self.root / name).exists() or path.stat().st_size < size:
            raise PiecesLostError

    def _place_for(self, name: str) -> Path:
        for folder in reversed(Path(name).parents[:-1]):
            with suppress(FileExistsError):
                (self.root / folder).mkdir(mode=0o700)
                _sync((self.root / folder).parent)
        return self.root / name


def _sync(path: Path) -> None:
    """A new file survives a power cut only once the folder that names it is on the disk too."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
