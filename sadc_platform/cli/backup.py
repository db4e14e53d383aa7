"""`sadc backup`, `sadc restore` and `sadc orphans`."""

from pathlib import Path

import click
from django.conf import settings

from apps.accounts.models import Team
from apps.matches.uploads import start_unfinished_afresh
from apps.operations.backup.manifest import Manifest
from apps.operations.backup.restoring import restore_backup
from apps.operations.backup.writing import write_backup
from apps.operations.inventory import find_orphans
from sadc_platform.cli.database import naming_the_database, open_database
from sadc_platform.cli.progress import progress_bar
from sadc_platform.data_folder import secret_key
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.sizes import format_size
from sadc_platform.stores import store


def back_up(out: Path) -> None:
    with naming_the_database(), progress_bar("Backing up") as progress:
        manifest = write_backup(out, progress=progress)
    click.echo(f"{out}: {_contents(manifest)}, {format_size(out.stat().st_size)}.")
    if manifest.missing:
        raise BadInputError(
            f"The backup was written without {len(manifest.missing)} of its files, which are not in the store. "
            f"The first is {manifest.missing[0]}, and its manifest.json lists all."
        )


def restore(path: Path) -> None:
    with naming_the_database(), progress_bar("Restoring") as progress:
        manifest = restore_backup(path, progress=progress)
    settings.SECRET_KEY = secret_key(settings.DATA_DIR)
    open_database()
    start_unfinished_afresh()
    click.echo(f"Restored {_contents(manifest)}, as of {manifest.made_at[:19].replace('T', ' ')} UTC.")


def _contents(manifest: Manifest) -> str:
    return f"{sum(manifest.row_counts.values()):,} rows and {len(manifest.sha256):,} files"


def list_orphans(*, delete: bool) -> None:
    orphans = find_orphans()
    if delete and orphans and not Team.objects.exists():
        raise BadInputError("The database is empty, so these files may be another's. Check DATABASE_URL.")
    for entry in orphans:
        click.echo(entry.name)
        if delete:
            store().delete(entry.name)
    outcome = "Deleted" if delete else "Nothing refers to"
    click.echo(f"{outcome} {len(orphans)} files, {format_size(sum(each.size for each in orphans))}.", err=True)
