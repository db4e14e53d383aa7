"""Remember the answer to a request that carries a key, so that sending it again does nothing twice."""

from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from apps.accounts.models import KeyedRequest, User

REMEMBERED_FOR = timedelta(days=1)


def begin(user: User, key: str, fingerprint: str) -> tuple[KeyedRequest, bool]:
    """Return the request's row, and whether this is the first to bring the key."""
    while True:
        try:
            with transaction.atomic():
                return KeyedRequest.objects.create(user=user, key=key, fingerprint=fingerprint), True
        except IntegrityError:
            if earlier := KeyedRequest.objects.filter(user=user, key=key).first():
                return earlier, False


def remember(row: KeyedRequest, status: int, body: Any, location: str) -> None:
    KeyedRequest.objects.filter(id=row.id).update(status=status, body=body, location=location)


def forget(row: KeyedRequest) -> None:
    row.delete()


def forget_old() -> None:
    if (old := KeyedRequest.objects.filter(created_at__lt=timezone.now() - REMEMBERED_FOR)).exists():
        old.delete()
