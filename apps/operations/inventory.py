"""Which stored files the database knows of."""

import re
from collections.abc import Iterable
from datetime import timedelta
from pathlib import PurePosixPath

from django.apps import apps
from django.db.models import FileField, Model
from django.utils import timezone

from apps.matches.files import CACHE_FOLDER
from apps.matches.models import Upload, part_folder
from sadc_platform.stores import store
from sadc_platform.stores.base import Entry

# Longer than any job's limit leaves between storing a file and naming it in a row.
ORPHAN_AFTER = timedelta(days=3)

# A bucket may also hold the operator's own files, or another installation's folder.
_OURS = re.compile(r"(parts|reels|models|imports|datasets)/[0-9a-f-]{36}/")


class Inventory:
    def __init__(self, tables: Iterable[type[Model]]) -> None:
        self.names: set[str] = {
            name
            for table in tables
            for field in table._meta.concrete_fields
            if isinstance(field, FileField)
            for name in table._base_manager.values_list(field.attname, flat=True).order_by()
            if name
        }
        self._caches = {PurePosixPath(name).parent / CACHE_FOLDER for name in self.names}

    def holds(self, name: str) -> bool:
        return name in self.names or PurePosixPath(name).parent in self._caches


def find_orphans() -> list[Entry]:
    """Return old files that nothing refers to, as are left when a database is put back to an earlier state."""
    old = [
        entry
        for entry in store().entries()
        if _OURS.match(entry.name) and entry.modified < timezone.now() - ORPHAN_AFTER
    ]
    # Uploads are read first, so that one which finishes meanwhile is found in one place or the other.
    arriving = set(map(part_folder, Upload.objects.unfinished().values_list("id", flat=True)))
    inventory = Inventory(apps.get_models())
    return [each for each in old if not inventory.holds(each.name) and each.name.rpartition("/")[0] not in arriving]
