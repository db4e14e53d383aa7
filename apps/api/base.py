"""What every resource shares: roles, filters and reading a request."""

import json
from collections.abc import Sequence
from typing import Any, ClassVar, cast

from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework import exceptions, mixins, permissions, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from apps.accounts.models import Role, User
from apps.api.retrying import Retryable
from apps.api.strictness import misfits, unknown_names
from apps.jobs.models import Job

UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
FILE = {(status, "*/*"): OpenApiResponse(OpenApiTypes.BINARY) for status in (200, 206)}
FILE_OR_JSON = FILE | {(200, "application/json"): OpenApiResponse(OpenApiTypes.ANY)}


def filter_set(name: str, team_path: str | None = "team", **others: Any) -> Any:
    """Filters narrow rows that are the user's already, so another team's id finds nothing."""
    by_team = {"team": filters.CharFilter(f"{team_path}__slug", label="The team's slug")} if team_path else {}
    return type(f"{name}Filters", (filters.FilterSet,), by_team | others)


def by_id(path: str, label: str) -> Any:
    return filters.UUIDFilter(path, label=label)


def one_of(path: str, choices: Any) -> Any:
    return filters.ChoiceFilter(path, choices=choices, label=path.rpartition("__")[2].capitalize())


class Listing(mixins.ListModelMixin, Retryable):
    model: Any
    read_role, write_role = Role.VIEWER, Role.ANALYST
    # The actions that need another role than their method would.
    roles: ClassVar[dict[str, Role]] = {}
    orderings: Sequence[str] = ("created_at",)
    ordering = "-created_at"
    lookup_value_regex = UUID_PATTERN
    lookup_url_kwarg = "id"
    holds_secrets = False
    creates_from_file = False

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def rows(self, role: Role) -> Any:
        return self.model.objects.for_user(self.user, role)

    def prepared(self, rows: Any) -> Any:
        """Fetch along whatever the serializer reads."""
        return rows

    def order_fields(self, name: str) -> Sequence[str]:
        return [name]

    def get_parsers(self) -> Any:
        is_upload = self.creates_from_file and getattr(self, "action_map", {}).get("post") == "create"
        return [MultiPartParser()] if is_upload else super().get_parsers()

    def get_queryset(self) -> Any:
        is_for_schema = getattr(self, "swagger_fake_view", False)
        return self.model.objects.none() if is_for_schema else self.prepared(self.rows(self.read_role))

    def filter_queryset(self, queryset: Any) -> Any:
        if self.action != "list":
            return queryset
        known = [*getattr(getattr(self, "filterset_class", None), "base_filters", ()), "limit", "ordering", "cursor"]
        if errors := unknown_names(self.request.query_params, known):
            raise serializers.ValidationError(dict(errors))
        return super().filter_queryset(queryset)

    def check_object_permissions(self, request: Request, obj: Any) -> None:
        role = self.roles.get(
            self.action, self.read_role if request.method in permissions.SAFE_METHODS else self.write_role
        )
        if role != self.read_role and not self.rows(role).filter(pk=obj.pk).exists():
            raise exceptions.PermissionDenied(f"This needs the role {' or '.join(role.and_above())}.")

    def require_site_admin(self) -> None:
        if not self.user.is_superuser:
            raise exceptions.PermissionDenied("Only a site admin can do this.")

    def sent(self, serializer: type[serializers.Serializer[Any]], *, in_query: bool = False) -> dict[str, Any]:
        data: Any = self.request.query_params if in_query else self.request.data
        checked = serializer(data=data, partial=self.request.method == "PATCH", context=self.get_serializer_context())
        errors = dict(misfits(checked, data))
        if errors and self.action == "partial_update":
            # A client may send back all that it read, with its changes.
            stored = json.loads(JSONRenderer().render(self.get_serializer(self.get_object()).data))
            errors = {name: error for name, error in errors.items() if name not in stored or stored[name] != data[name]}
        if errors:
            raise serializers.ValidationError(dict(errors))
        checked.is_valid(raise_exception=True)
        return dict(checked.validated_data)

    def shown(self, row: Any, status: int = 200, *, job: Job | None = None) -> Response:
        """Answer with a row as it is stored now. Given a job that is under way, answer 202 and say where it is."""
        data = self.get_serializer(self.get_queryset().get(pk=row.pk)).data
        return started(data, job) if job else Response(data, status)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        response.setdefault("Cache-Control", "private, no-store")
        return super().finalize_response(request, response, *args, **kwargs)


class Resource(mixins.RetrieveModelMixin, Listing):
    """A list whose rows each have an address of their own."""


def started(data: Any, job: Job) -> Response:
    return Response(data, 202, headers={"Location": reverse("api:job-detail", [job.id])})


def gone() -> Response:
    return Response(status=204)
