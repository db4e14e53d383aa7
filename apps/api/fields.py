"""Fields that many requests share. An id in a request is looked up only among the rows that its sender may use."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.accounts.models import Role, Team, User


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(value := super().to_internal_value(data)):
            self.fail("invalid")
        return value


def seconds(**options: Any) -> Number:
    return Number(min_value=0, max_value=10**7, **options)


@extend_schema_field({"type": "string", "format": "uuid"})
class Reference(serializers.UUIDField):
    def __init__(self, rows: Callable[[User], Any], **options: Any) -> None:
        super().__init__(**options)
        self._rows = rows

    def to_internal_value(self, data: Any) -> Any:
        row = self._rows(self.context["request"].user).filter(pk=super().to_internal_value(data)).first()
        if row is None:
            raise serializers.ValidationError("There is no such thing, or it is not yours to use.", "not_found")
        return row


def team_named(user: User, slug: str, role: Role) -> Team:
    """With no slug, return the only team in which the user has the role."""
    teams = Team.objects.for_user(user, role)
    found = list((teams.filter(slug=slug) if slug else teams)[:2])
    if len(found) != 1:
        cause = f"Name a team in which you are {' or '.join(role.and_above())}."
        raise serializers.ValidationError(cause, "not_found" if slug else "required")
    return found[0]


def team_in(user: User, sent: Mapping[str, Any], role: Role) -> Team:
    """For requests in which a team is needed only sometimes, and so is no `TeamField`."""
    try:
        return team_named(user, sent.get("team", ""), role)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({"team": error.detail}) from error


class TeamField(serializers.SlugField):
    def __init__(self, role: Role, *, settled_by: str = "") -> None:
        super().__init__(required=False, help_text="The team's slug. It can be left out if only one would do.")
        self._role, self._settled_by = role, settled_by

    def run_validation(self, data: Any = serializers.empty) -> Team:
        slug = self._implied() if data is serializers.empty else super().run_validation(data)
        return team_named(self.context["request"].user, slug, self._role)

    def _implied(self) -> str:
        parent: Any = self.parent
        if self._settled_by in parent.initial_data:
            # That field reports its own error.
            with suppress(serializers.ValidationError):
                row = parent.fields[self._settled_by].run_validation(parent.initial_data[self._settled_by])
                return str(row.team.slug)
        return ""


def team_slug(path: str = "team") -> serializers.SlugField:
    return serializers.SlugField(source=f"{path}.slug", read_only=True)


def span_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=seconds(), min_length=2, max_length=2), **options)
