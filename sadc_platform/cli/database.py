"""Start Django for a command."""

import os

import django
from django.conf import settings
from django.core.management import call_command
from filelock import FileLock


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sadc_platform.settings")
    django.setup()


def open_database() -> None:
    """Load Django, and create the database or bring it up to date."""
    load_django()
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)
        call_command("createcachetable", verbosity=0)
