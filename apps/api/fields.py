"""Fields that many requests share. An id in a request is looked up only among the rows that its sender may use."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.accounts.models import Role, Team, User
from sadc_platform.engine.errors import BadFieldError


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


def team_in(user: User, sent: Mapping[str, Any], role: Role, *, settled_by: str = "") -> Team:
    """Return the team that a request names, or that of its row under `settled_by`, or the user's only one."""
    row, teams = sent.get(settled_by), Team.objects.for_user(user, role)
    slug = sent.get("team") or (row.team.slug if row else "")
    found = list((teams.filter(slug=slug) if slug else teams)[:2])
    if len(found) != 1:
        cause = f"Name a team in which you are {' or '.join(role.and_above())}."
        raise serializers.ValidationError({"team": [cause]}, "not_found" if slug else "required")
    if row and row.team != found[0]:
        raise BadFieldError(settled_by, "It is another team's.")
    return found[0]


class TeamField(serializers.SlugField):
    """`team_in` for a request that always needs the same role, so that its error is listed with the other fields'."""

    def __init__(self, role: Role, *, settled_by: str = "") -> None:
        super().__init__(required=False, help_text="The team's slug. It can be left out if only one would do.")
        self._role, self._settled_by = role, settled_by

    def run_validation(self, data: Any = serializers.empty) -> Team:
        sent = self._settling_row() | ({} if data is serializers.empty else {"team": super().run_validation(data)})
        try:
            return team_in(self.context["request"].user, sent, self._role, settled_by=self._settled_by)
        except serializers.ValidationError as error:
            raise serializers.ValidationError(cast(Any, error.detail)["team"]) from error

    def _settling_row(self) -> dict[str, Any]:
        parent, name = cast(Any, self.parent), self._settled_by
        if name in parent.initial_data:
            # That field reports its own error.
            with suppress(serializers.ValidationError):
                return {name: parent.fields[name].run_validation(parent.initial_data[name])}
        return {}


def team_slug(path: str = "team") -> serializers.SlugField:
    return serializers.SlugField(source=f"{path}.slug", read_only=True)


def span_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=seconds(), min_length=2, max_length=2), **options)
