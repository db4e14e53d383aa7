import os

from django.conf import settings

from apps.accounts.models import SigningKey
from sadc_platform.locks import uses_postgresql


def share_signing_key() -> None:
    """Sign with the key of the first machine to use this database, unless the operator has given one to all."""
    if _is_kept_in_database():
        settings.SECRET_KEY = SigningKey.objects.get_or_create(id=1, defaults={"key": settings.SECRET_KEY})[0].key


def stored_signing_key() -> str | None:
    return SigningKey.objects.values_list("key", flat=True).first() if _is_kept_in_database() else None


def _is_kept_in_database() -> bool:
    return uses_postgresql() and not os.environ.get("SADC_SECRET_KEY")
