"""Whether a file may come in: the largest size, its team's quota, and the space on the server."""

import shutil
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import BigIntegerField, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.accounts.models import Role, Team, User
from apps.matches.models import Part, Upload
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.sizes import SPARE_BYTES, format_size
from sadc_platform.stores import store

IN_PROGRESS_WITHIN = timedelta(minutes=10)

FORM_OVERHEAD_BYTES = 10_000


class NoRoomError(BadInputError):
    status: int
    code: str


class TooLargeError(NoRoomError):
    status, code = 413, "too_large"


class OverQuotaError(NoRoomError):
    status, code = 413, "over_quota"


class NoSpaceError(NoRoomError):
    status, code = 507, "no_space"


def quota_bytes(team: Team) -> int | None:
    return settings.TEAM_QUOTA_BYTES if team.quota_gb is None else round(team.quota_gb * 1e9)


def used_bytes(team: Team) -> int:
    return int(with_used_bytes(Team.objects.filter(id=team.id)).get().used_bytes)


def with_used_bytes(teams: QuerySet[Team]) -> QuerySet[Any]:
    """Count recordings as they were uploaded, and unfinished uploads at their full size."""
    return teams.annotate(
        used_bytes=_size(Part.objects.all(), "match__team") + _size(Upload.objects.unfinished(), "team")
    )


def _size(rows: QuerySet[Any], team_path: str) -> Coalesce:
    total = rows.filter(**{team_path: OuterRef("id")}).order_by().values(team_path).annotate(bytes=Sum("size"))
    return Coalesce(Subquery(total.values("bytes")), 0, output_field=BigIntegerField())


def check_size(size: int) -> None:
    if size > settings.MAX_FILE_BYTES:
        limit = format_size(settings.MAX_FILE_BYTES)
        raise TooLargeError(f"The file is {format_size(size)}, and the limit is {limit} (SADC_MAX_FILE_GB).")


def check_quota(team: Team, size: int) -> None:
    if (quota := quota_bytes(team)) is not None and size > (left := max(quota - used_bytes(team), 0)):
        raise OverQuotaError(
            f"The file is {format_size(size)}, and the team has {format_size(left)} left of its {format_size(quota)}. "
            "Delete a match or an unfinished upload, or ask the site admin for more."
        )


def check_space(size: int) -> None:
    if (free := store().free_bytes()) is not None:
        under_way = Upload.objects.unfinished().filter(touched_at__gt=timezone.now() - IN_PROGRESS_WITHIN)
        _check_fits(size, free - under_way.aggregate(bytes=Sum(F("size") - F("received"), default=0))["bytes"])


def check_room_for_form(user: User, size: int) -> None:
    """Refuse a whole-file upload before any of it is read. It lies on this machine's disk until it is stored."""
    if not Team.objects.for_user(user, Role.ANALYST).exists():
        raise BadFieldError("team", "Name a team in which you are admin or analyst.")
    check_size(size - FORM_OVERHEAD_BYTES)
    _check_fits(size, shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free)
    check_space(2 * size)


def _check_fits(size: int, free: int) -> None:
    if size > (room := max(free - SPARE_BYTES, 0)):
        raise NoSpaceError(f"The file is {format_size(size)}, and the server has room for {format_size(room)}.")
