"""Pages that carry on from the last row's values. Nothing is counted or skipped, so all are as quick."""

from functools import reduce
from operator import attrgetter, or_
from typing import Any

from django.core import signing
from django.db.models import CharField, Q
from django.db.models.functions import Collate
from rest_framework import pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from sadc_platform.locks import uses_postgresql

USUAL_SIZE, LARGEST_SIZE = 50, 500


class _PageSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, max_value=LARGEST_SIZE, default=USUAL_SIZE)
    cursor = serializers.CharField(required=False)
    ordering = serializers.CharField(required=False)


class KeysetPagination(pagination.BasePagination):
    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = _PageSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        name, limit = asked.validated_data.get("ordering", view.ordering), asked.validated_data["limit"]
        if name.removeprefix("-") not in view.orderings:
            raise serializers.ValidationError(
                {"ordering": f"Choose from {', '.join(view.orderings)}, with - to reverse."}
            )
        fields, is_falling = [*view.order_fields(name.removeprefix("-")), "pk"], name.startswith("-")
        signer = signing.Signer(salt=f"sadc.cursor {queryset.model._meta.label} {name} {fields}")
        queryset, keys = _in_code_point_order(queryset, fields)
        if cursor := asked.validated_data.get("cursor"):
            try:
                queryset = queryset.filter(_after(keys, signer.unsign_object(cursor), is_falling))
            except signing.BadSignature as error:
                raise serializers.ValidationError({"cursor": "Use the `next` address of the page before."}) from error
        rows = list(queryset.order_by(*(f"-{key}" if is_falling else key for key in keys))[: limit + 1])
        self._next = None
        if len(rows) > limit:
            last = [str(attrgetter(field.replace("__", "."))(rows[limit - 1])) for field in fields]
            self._next = replace_query_param(request.build_absolute_uri(), "cursor", signer.sign_object(last))
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self._next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": "string", "nullable": True, "example": None, "description": "The next page's address."}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": following, "results": schema}}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        names = [sign + name for name in view.orderings for sign in ("", "-")]
        schemas = {
            "limit": {"type": "integer", "minimum": 1, "maximum": LARGEST_SIZE, "default": USUAL_SIZE},
            "ordering": {"type": "string", "enum": names, "default": view.ordering},
            "cursor": {"type": "string", "description": "Part of `next`."},
        }
        return [{"name": name, "in": "query", "required": False, "schema": schema} for name, schema in schemas.items()]


def _in_code_point_order(rows: Any, fields: list[str]) -> tuple[Any, list[str]]:
    """Order text as SQLite does, whatever the locale of a PostgreSQL server. Return the names to order by."""
    first, *others = fields
    is_text = "__" not in first and isinstance(rows.model._meta.get_field(first), CharField)
    if is_text and uses_postgresql():
        return rows.alias(plain_text=Collate(first, "C")), ["plain_text", *others]
    return rows, fields


def _after(fields: list[str], values: list[str], is_falling: bool) -> Q:
    beyond = "lt" if is_falling else "gt"
    steps = (
        Q(**dict(zip(fields[:at], values, strict=False)), **{f"{field}__{beyond}": values[at]})
        for at, field in enumerate(fields)
    )
    # The first condition says nothing new, and lets the database start in the right place of an index.
    return Q(**{f"{fields[0]}__{beyond}e": values[0]}) & reduce(or_, steps)
