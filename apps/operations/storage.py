"""What many teams use of their quotas, in one query. It counts as `matches.room.used_bytes` does for one."""

from typing import Any

from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from apps.accounts.models import Team
from apps.matches.models import Part, Upload


def with_used_bytes(teams: QuerySet[Team]) -> QuerySet[Any]:
    return teams.annotate(
        used_bytes=_size(Part.objects.all(), "match__team") + _size(Upload.objects.unfinished(), "team")
    )


def _size(rows: QuerySet[Any], team_path: str) -> Coalesce:
    total = rows.filter(**{team_path: OuterRef("id")}).order_by().values(team_path).annotate(bytes=Sum("size"))
    return Coalesce(Subquery(total.values("bytes")), 0, output_field=BigIntegerField())
