"""The folder that holds all of an installation's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

_KEY_FILE = "secret-key"


def data_folder() -> Path:
    folder = Path(os.environ.get("SADC_DATA_DIR") or "~/.sadc").expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """Make sure that a file exists, readable only by its owner even in a folder that others can open."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    if key := os.environ.get("SADC_SECRET_KEY"):
        return key
    path = folder / _KEY_FILE
    if not path.exists():
        _write_key(path, secrets.token_urlsafe(50))
    return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    (folder / _KEY_FILE).unlink(missing_ok=True)
    _write_key(folder / _KEY_FILE, key)


def _write_key(path: Path, key: str) -> None:
    # Linking a finished file means that processes which start together all read the same whole key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(key)
        draft.flush()
        os.fsync(draft.fileno())
        path.hardlink_to(draft.name)
