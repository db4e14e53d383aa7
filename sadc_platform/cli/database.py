"""Start Django for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from sadc_platform.connections import OUTAGE_ERRORS
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import exclusive
from sadc_platform.stores import check_store


def load_django() -> None:
    """Load it, and find out at once if the database or the bucket is not there."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sadc_platform.settings")
    django.setup()
    with naming_the_database():
        connection.ensure_connection()
    if settings.S3_URL:
        check_store()


@contextmanager
def naming_the_database() -> Iterator[None]:
    try:
        yield
    except OUTAGE_ERRORS as error:
        which = "DATABASE_URL" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
        raise BadInputError(f"The database ({which}) failed: {error}") from error


def open_database(*, may_upgrade: bool = True) -> None:
    """Load Django, and create the database or bring it up to date."""
    load_django()
    from apps.accounts.signing_key import share_signing_key

    with naming_the_database(), exclusive("migration"):
        migrations = MigrationExecutor(connection)
        if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
            # One machine that is updated early must not change the tables under all the others.
            if migrations.loader.applied_migrations and not may_upgrade:
                raise BadInputError("The database is from an earlier version. Stop SADC, and run `sadc migrate`.")
            call_command("migrate", verbosity=0, skip_checks=True)
        call_command("createcachetable", verbosity=0)
        share_signing_key()
