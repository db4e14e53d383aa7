"""Links that show one reel to anyone."""

from datetime import timedelta

from django.utils import timezone

from apps.accounts.models import User
from apps.highlights.models import Reel, ShareLink
from sadc_platform.engine.errors import BadInputError

LONGEST_DAYS = 3650


def share(reel: Reel, *, days: int | None, by: User) -> ShareLink:
    """Make a link that lasts for some days, or until it is revoked."""
    if days is not None and not 1 <= days <= LONGEST_DAYS:
        raise BadInputError(f"A link lasts from 1 to {LONGEST_DAYS} days, or until it is revoked.")
    if not reel.finished:
        raise BadInputError("Render the reel before sharing it.")
    expires_at = timezone.now() + timedelta(days=days) if days else None
    return ShareLink.objects.create(reel=reel, created_by=by, expires_at=expires_at)


def revoke(link: ShareLink) -> None:
    link.delete()


def reel_behind(token: str) -> Reel | None:
    return Reel.objects.filter(links__in=ShareLink.objects.usable().filter(token=token)).first()
