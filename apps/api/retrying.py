"""Answer a POST that is sent again with the same key as it was answered the first time."""

import hashlib
from datetime import timedelta
from typing import Any, cast

from django.utils import timezone
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import retries
from apps.accounts.models import KeyedRequest, User
from apps.api.errors import RefusalError

RETRY_HEADER = "Idempotency-Key"

# A request that has gone unanswered for this long died with its process.
_ABANDONED_AFTER = timedelta(hours=1)


class _RepeatedError(Exception):
    def __init__(self, earlier: KeyedRequest) -> None:
        self.earlier = earlier


class Retryable(viewsets.GenericViewSet[Any]):
    _keyed: KeyedRequest | None = None

    def holds_secrets_in(self, action: str) -> bool:
        """Say whether an answer holds something that is otherwise stored only as a hash."""
        return False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        key = request.headers.get(RETRY_HEADER)
        if request.method == "POST" and key and not self.holds_secrets_in(self.action):
            self._keyed = _claim(request, key)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, _RepeatedError):
            earlier = exc.earlier
            return Response(
                earlier.body, earlier.status, headers={"Location": earlier.location} if earlier.location else None
            )
        if self._keyed:
            retries.forget(self._keyed)
            self._keyed = None
        return super().handle_exception(exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        if self._keyed:
            retries.remember(self._keyed, response.status_code, response.data, response.get("Location", ""))
        return super().finalize_response(request, response, *args, **kwargs)


def _claim(request: Request, key: str) -> KeyedRequest:
    if len(key) > 255:
        raise serializers.ValidationError({RETRY_HEADER: "Use at most 255 characters."})
    plain = request._request
    # A form's boundary differs from one sending to the next, and its file may be far too large to hold.
    body = b"" if plain.content_type == "multipart/form-data" else plain.body
    fingerprint = hashlib.sha256(plain.get_full_path().encode() + body).hexdigest()
    row, is_first = retries.begin(cast(User, request.user), key, fingerprint)
    if not is_first and row.fingerprint != fingerprint:
        raise RefusalError(422, "key_reused", f"This {RETRY_HEADER} was used for another request.")
    if not is_first and row.status:
        raise _RepeatedError(row)
    if not is_first and timezone.now() - row.created_at < _ABANDONED_AFTER:
        raise RefusalError(409, "in_progress", "The first request with this key has not been answered yet.")
    return row
