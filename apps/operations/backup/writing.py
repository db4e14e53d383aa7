"""Write the database and its files as they stood at one moment, while the site runs."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.utils import timezone

from apps.accounts.signing_key import stored_signing_key
from apps.jobs.spare_files import BACKUP_LOCK
from apps.operations.backup import tables
from apps.operations.backup.manifest import Hashing, Manifest, file_entry, rows_entry
from apps.operations.inventory import Inventory
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress, counting, ignore_progress
from sadc_platform.engine.sizes import SPARE_BYTES, format_size
from sadc_platform.locks import exclusive
from sadc_platform.stores import store


def write_backup(out: Path, *, progress: Progress = ignore_progress) -> Manifest:
    """The file appears only once it is whole, and only its owner can read it."""
    if not out.parent.is_dir():
        raise BadInputError(f"{out}: the folder {out.parent} does not exist.")
    if out.exists():
        raise BadInputError(f"{out} exists already. Choose another name.")
    descriptor, draft = tempfile.mkstemp(prefix=f"{out.name}.", suffix=".unfinished", dir=out.parent)
    try:
        # While this lock is held, no stored file is deleted.
        with os.fdopen(descriptor, "wb") as file, exclusive(BACKUP_LOCK):
            manifest = _write(file, out.parent, progress)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).rename(out)
    finally:
        Path(draft).unlink(missing_ok=True)
    return manifest


def _write(file: IO[bytes], folder: Path, progress: Progress) -> Manifest:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with tables.snapshot():
            if not (migrations := tables.applied_migrations()):
                raise BadInputError("There is nothing to back up here. Check SADC_DATA_DIR and DATABASE_URL.")
            manifest = Manifest(timezone.now().isoformat(), migrations, stored_signing_key() or settings.SECRET_KEY)
            every_table = tables.tables_at(migrations)
            for name in every_table.keys() - tables.LEFT_OUT:
                _write_table(archive, manifest, name, every_table[name])
            inventory = Inventory(every_table.values())
        sizes = {entry.name: entry.size for entry in store().entries() if inventory.holds(entry.name)}
        _check_space(sum(sizes.values()), folder)
        _write_files(archive, manifest, sizes, progress)
        manifest.missing = sorted(inventory.names - manifest.sha256.keys())
        manifest.write(archive)
    return manifest


def _write_table(archive: ZipFile, manifest: Manifest, name: str, table: tables.Table) -> None:
    manifest.columns[name], manifest.row_counts[name] = tables.columns_of(table), 0
    with archive.open(rows_entry(name), "w", force_zip64=True) as entry:
        for line in tables.read_rows(table):
            entry.write(line)
            manifest.row_counts[name] += 1


def _check_space(size: int, folder: Path) -> None:
    if size > (room := max(shutil.disk_usage(folder).free - SPARE_BYTES, 0)):
        raise BadInputError(f"The backup needs {format_size(size)}, and {folder} has room for {format_size(room)}.")


def _write_files(archive: ZipFile, manifest: Manifest, sizes: Mapping[str, int], progress: Progress) -> None:
    count = counting(sum(sizes.values()), progress)
    for name in sorted(sizes):
        # Recordings are compressed already, so these entries are not.
        with (
            suppress(FileNotFoundError),
            store().source(name).open("rb") as file,
            archive.open(ZipInfo(file_entry(name)), "w", force_zip64=True) as entry,
        ):
            shutil.copyfileobj(content := Hashing(file, count), entry, 2**20)
            manifest.sha256[name] = content.sha256.hexdigest()
