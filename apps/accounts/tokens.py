"""API tokens. Only a hash is stored, so a token is shown once."""

import secrets
from datetime import timedelta

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone

from apps.accounts.models import ApiToken, User, hashed
from sadc_platform.engine.errors import BadInputError

PREFIX = "sadc_"
USUAL_DAYS = 365

# Writing the time of every request would make reading contend with writing.
_NOTE_USE_EVERY = timedelta(minutes=5)


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=3650, initial=USUAL_DAYS)
    is_read_only = forms.BooleanField(label="Read-only", required=False)


def issue_token(user: User, *, name: str, days: int = USUAL_DAYS, is_read_only: bool = False) -> str:
    secret, expires_at = PREFIX + secrets.token_urlsafe(32), timezone.now() + timedelta(days=days)
    ApiToken.objects.create(
        user=user, name=name, token_hash=hashed(secret), expires_at=expires_at, is_read_only=is_read_only
    )
    return secret


def find_token(secret: str) -> ApiToken | None:
    now = timezone.now()
    usable = ApiToken.objects.filter(token_hash=hashed(secret), expires_at__gt=now, user__is_active=True)
    token = usable.select_related("user").first()
    if token and (token.last_used_at is None or token.last_used_at < now - _NOTE_USE_EVERY):
        ApiToken.objects.filter(id=token.id).update(last_used_at=now)
    return token


def revoke_token(token: ApiToken) -> None:
    token.delete()


def user_for_email(email: str) -> User:
    """Return the user with this address, making one with no password and no team if need be."""
    try:
        validate_email(email := email.strip().lower())
    except ValidationError as error:
        raise BadInputError(f"{email!r} is not an email address.") from error
    user = User.objects.filter(email=email).first() or User.objects.create_user(email)
    if user.is_email_in_doubt:
        raise BadInputError(
            f"Someone signed up as {email}, and nothing shows that the address is theirs. They can make a token under "
            "API tokens, or a site admin can confirm the address under Users and teams."
        )
    if not user.is_active:
        raise BadInputError(f"{email} is switched off. A site admin can change that under Users and teams.")
    return user
