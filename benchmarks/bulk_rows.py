"""Make many rows from a few real ones."""

import copy
import uuid

from django.db import connection

from sadc_platform.locks import uses_postgresql


def another(row, **changes):
    row = copy.copy(row)
    row.pk = uuid.uuid4() if isinstance(row.pk, uuid.UUID) else None
    for name, value in changes.items():
        setattr(row, name, value)
    return row


def saved(row):
    row.save(force_insert=True)
    return row


def gather_statistics():
    """A PostgreSQL server does this by itself within minutes. SQLite is left as an installation has it."""
    if uses_postgresql():
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
