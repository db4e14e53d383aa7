"""Put a backup into an installation that has no data, whichever database and store each has."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from apps.jobs.models import Process
from apps.matches.room import NoSpaceError
from apps.operations.backup import tables
from apps.operations.backup.manifest import Hashing, Manifest, file_entry, rows_entry
from sadc_platform.data_folder import replace_secret_key
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress, counting, ignore_progress
from sadc_platform.engine.sizes import SPARE_BYTES, format_size
from sadc_platform.locks import exclusive
from sadc_platform.stores import store

# An installation that has been started and never used has rows in these.
_BOOKKEEPING = ("django_migrations", "django_content_type", "django_session", "auth_permission", "cache")


def restore_backup(path: Path, *, progress: Progress = ignore_progress) -> Manifest:
    """Leave the database as it was when the backup was made. The caller migrates it to this version."""
    with _naming_damage(path), ZipFile(path) as archive, exclusive("migration"):
        manifest = Manifest.read(archive)
        every_table = tables.tables_at(manifest.migrations)
        _check_unused()
        with _files_restored(archive, manifest, progress):
            _make_tables(manifest)
            replace_secret_key(settings.DATA_DIR, manifest.signing_key)
            with transaction.atomic():
                for name, columns in manifest.columns.items():
                    with archive.open(rows_entry(name)) as lines:
                        tables.write_rows(every_table[name], columns, lines)
    return manifest


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except BadInputError:
        raise
    except (DataError, IntegrityError) as error:
        raise BadInputError(f"The database refused a row of {path}: {error}") from error
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, ValidationError) as error:
        raise BadInputError(f"{path} is not a SADC backup, or is damaged or cut short ({error}).") from error


def _check_unused() -> None:
    existing = set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        for name in sorted(existing - {*_BOOKKEEPING, *tables.LEFT_OUT}):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(name)} LIMIT 1")
            if cursor.fetchone():
                raise BadInputError(
                    f"This installation has data already (in {name}), and a restore overwrites nothing. "
                    "Name an empty one in SADC_DATA_DIR or DATABASE_URL."
                )
    if Process._meta.db_table in existing and Process.objects.alive().exists():
        raise BadInputError("SADC is running on this database. Stop it first.")


@contextmanager
def _files_restored(archive: ZipFile, manifest: Manifest, progress: Progress) -> Iterator[None]:
    """Files that are there already, from a restore that was killed or in a bucket that survived, are kept."""
    present = manifest.sha256.keys() & (entry.name for entry in store().entries())
    for name in present:
        with store().source(name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != manifest.sha256[name]:  # type: ignore[call-overload]
                raise BadInputError(f"The store has a different {name} already, and a restore overwrites nothing.")
    wanted, written = sorted(manifest.sha256.keys() - present), []
    size = sum(archive.getinfo(file_entry(name)).file_size for name in wanted)
    if (free := store().free_bytes()) is not None and size > free - SPARE_BYTES:
        raise NoSpaceError(f"The backup's files need {format_size(size)}, and {format_size(free)} is free.")
    count = counting(size, progress)
    try:
        for name in wanted:
            written.append(name)
            with archive.open(file_entry(name)) as file:
                store().write(name, content := Hashing(file, count))
            if content.sha256.hexdigest() != manifest.sha256[name]:
                raise BadZipFile(f"{name} has changed")
        yield
    except BaseException:
        with suppress(OSError):
            for name in written:
                store().delete(name)
        raise


def _make_tables(manifest: Manifest) -> None:
    ours = {*connection.introspection.django_table_names(), *_BOOKKEEPING}
    with connection.schema_editor() as editor:
        for name in ours & set(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    # Only the last of each app is named, since an earlier one would be taken as a point to go back to.
    MigrationExecutor(connection).migrate(list(dict(sorted(manifest.migrations)).items()))
