"""Rank a team's fans by how much they watched and how well."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Sum

from apps.accounts.models import Team
from apps.annotations.models import Standing
from apps.annotations.voters import TALLY_SUMS
from sadc_platform.engine.consensus.inputs import Tally

POINTS_PER_MINUTE = 10


@dataclass(frozen=True)
class Entry:
    user_id: UUID
    name: str
    watched_seconds: float
    marks: int
    tally: Tally

    @property
    def percent(self) -> int | None:
        return None if self.tally.accuracy is None else round(100 * self.tally.accuracy)

    @property
    def points(self) -> int:
        """Accuracy is squared, so that careless hours earn less than careful minutes. It starts from a half."""
        tally = self.tally
        accuracy = (2 * tally.hits + 1) / (2 * tally.hits + tally.misses + tally.false_marks + 2)
        return round(POINTS_PER_MINUTE * self.watched_seconds / 60 * accuracy**2)


def leaderboard(team: Team) -> list[Entry]:
    """Analysts are left out: their marks are what the others are measured against."""
    rows = Standing.objects.filter(match__team=team, is_trusted=False, user__memberships__team=team)
    totals = rows.values_list("user", "user__name").annotate(
        watched=Sum("watched_seconds"), made=Sum("marks"), **TALLY_SUMS
    )
    entries = [Entry(user_id, name, watched, made, Tally(*sums)) for user_id, name, watched, made, *sums in totals]
    return sorted(entries, key=lambda entry: (-entry.points, -entry.watched_seconds, entry.name, entry.user_id))
