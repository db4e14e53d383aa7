"""Who is asking, and how often they may."""

import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.cache import caches
from redis import RedisError
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request

from apps.accounts.models import ApiToken, User
from apps.accounts.tokens import find_token


class BearerAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if not (token := find_token(secret.strip())):
            raise exceptions.AuthenticationFailed("The token is wrong, has expired or was revoked.")
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="SADC"'


class HasToken(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiToken):
            raise exceptions.NotAuthenticated("Send the header Authorization: Bearer TOKEN.")
        # What these actions read is itself a way to change things, such as an invitation's link.
        if request.auth.is_read_only and (
            request.method not in permissions.SAFE_METHODS or getattr(view, "holds_secrets", False)
        ):
            raise exceptions.PermissionDenied("This token is read-only.", "read_only")
        return True


class Throttle(throttling.BaseThrottle):
    """Counts each user's requests by the minute."""

    def allow_request(self, request: Request, view: Any) -> bool:
        key, counts = f"requests-{request.user.pk}-{time.time() // 60}", caches["passing"]
        # While Redis is away, or when it is emptied between these two calls, requests pass uncounted.
        with suppress(RedisError, ValueError):
            counts.add(key, 0, timeout=120)
            return bool(counts.incr(key) <= settings.API_REQUESTS_PER_MINUTE)
        return True

    def wait(self) -> float:
        return 60 - time.time() % 60
