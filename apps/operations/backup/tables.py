"""Rows in a form that either database can take, read and written as the tables stood at a given set of migrations."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import uses_postgresql

Table = type[Model]
Migration = tuple[str, str]

# Who is running says nothing about another machine, and the signing key travels in the manifest.
LEFT_OUT = ("jobs_process", "accounts_signingkey")

_BATCH_ROWS = 2000
_NOT_FOR_POSTGRESQL = re.compile("[\0\ud800-\udfff]")


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def tables_at(migrations: Sequence[Migration]) -> dict[str, Table]:
    loader = MigrationLoader(None)
    if unknown := [".".join(each) for each in migrations if each not in loader.graph.nodes]:
        raise BadInputError(f"This data is from a newer SADC, with the migration {unknown[0]}. Update SADC first.")
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read every table as of one moment, holding up no writer."""
    database: Any = connections["default"]
    database.ensure_connection()
    usual_mode = getattr(database, "transaction_mode", None)
    database.transaction_mode = "DEFERRED"
    try:
        with transaction.atomic(), database.cursor() as cursor:
            if uses_postgresql():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    finally:
        database.transaction_mode = usual_mode


def read_rows(table: Table) -> Iterator[bytes]:
    """Yield a line of JSON for each row."""
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    for row in table._base_manager.order_by("pk").values_list(*columns_of(table)).iterator(_BATCH_ROWS):
        yield f"{encode(row)}\n".encode()


def _as_text(value: object) -> str:
    # Not Django's encoder, which rounds times to a millisecond.
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def write_rows(table: Table, columns: Sequence[str], lines: Iterable[bytes]) -> None:
    """Plain SQL, because the ORM would put the present time in every `created_at`."""
    by_name = {field.attname: field for field in table._meta.concrete_fields}
    fields, database = [by_name[name] for name in columns], connections["default"]
    names = [database.ops.quote_name(str(name)) for name in (table._meta.db_table, *(each.column for each in fields))]
    insert = f"INSERT INTO {names[0]} ({', '.join(names[1:])}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = (
        [field.get_db_prep_save(field.to_python(value), database) for field, value in zip(fields, row, strict=True)]
        for row in map(_decoded, lines)
    )
    with database.cursor() as cursor:
        while batch := list(islice(rows, _BATCH_ROWS)):
            cursor.executemany(insert, batch)
        for statement in database.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)


def _decoded(line: bytes) -> Any:
    is_doubtful = (b"\\u0000" in line or b"\\ud" in line) and uses_postgresql()
    return _storable(json.loads(line)) if is_doubtful else json.loads(line)


def _storable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_storable, value))
    if isinstance(value, dict):
        return {_storable(name): _storable(each) for name, each in value.items()}
    return _NOT_FOR_POSTGRESQL.sub("\ufffd", value) if isinstance(value, str) else value
