"""What every resource shares: roles, filters, reading a request, and answering a repeated one as before."""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, ClassVar, cast

from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework import exceptions, mixins, permissions, serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from apps.accounts import retries
from apps.accounts.models import KeyedRequest, Role, User
from apps.api.errors import RefusalError
from apps.api.strictness import misfits, unknown_names
from apps.jobs.models import Job

RETRY_HEADER = "Idempotency-Key"
UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
FILE = {(status, "*/*"): OpenApiResponse(OpenApiTypes.BINARY) for status in (200, 206)}
FILE_OR_JSON = FILE | {(200, "application/json"): OpenApiResponse(OpenApiTypes.ANY)}

# A request that has gone unanswered for this long died with its process.
_ABANDONED_AFTER = timedelta(hours=1)


class _RepeatedError(Exception):
    def __init__(self, earlier: KeyedRequest) -> None:
        self.earlier = earlier


def filter_set(name: str, team_path: str | None = "team", **others: Any) -> Any:
    """Filters narrow rows that are the user's already, so another team's id finds nothing."""
    by_team = {"team": filters.CharFilter(f"{team_path}__slug", label="The team's slug")} if team_path else {}
    return type(f"{name}Filters", (filters.FilterSet,), by_team | others)


def by_id(path: str, label: str) -> Any:
    return filters.UUIDFilter(path, label=label)


def one_of(path: str, choices: Any) -> Any:
    return filters.ChoiceFilter(path, choices=choices, label=path.rpartition("__")[2].capitalize())


class Listing(mixins.ListModelMixin, viewsets.GenericViewSet[Any]):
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
    _keyed: KeyedRequest | None = None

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

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if (
            request.method == "POST"
            and (key := request.headers.get(RETRY_HEADER))
            and not self.holds_secrets_in(self.action)
        ):
            self._claim(key)

    def holds_secrets_in(self, action: str) -> bool:
        """Say whether an answer holds something that is otherwise stored only as a hash."""
        return False

    def _claim(self, key: str) -> None:
        if len(key) > 255:
            raise serializers.ValidationError({RETRY_HEADER: "Use at most 255 characters."})
        request = self.request._request
        # A form's boundary differs from one sending to the next, and its file may be far too large to hold.
        body = b"" if request.content_type == "multipart/form-data" else request.body
        fingerprint = hashlib.sha256(request.get_full_path().encode() + body).hexdigest()
        row, is_first = retries.begin(self.user, key, fingerprint)
        if not is_first and row.fingerprint != fingerprint:
            raise RefusalError(422, "key_reused", f"This {RETRY_HEADER} was used for another request.")
        if not is_first and row.status:
            raise _RepeatedError(row)
        if not is_first and timezone.now() - row.created_at < _ABANDONED_AFTER:
            raise RefusalError(409, "in_progress", "The first request with this key has not been answered yet.")
        self._keyed = row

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
        response.setdefault("Cache-Control", "private, no-store")
        return super().finalize_response(request, response, *args, **kwargs)


class Resource(mixins.RetrieveModelMixin, Listing):
    """A list whose rows each have an address of their own."""


def started(data: Any, job: Job) -> Response:
    return Response(data, 202, headers={"Location": reverse("api:job-detail", [job.id])})


def gone() -> Response:
    return Response(status=204)
