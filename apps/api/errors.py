"""Every refusal has one shape: a list of errors, each with the field to blame, a code and the cause."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ObjectDoesNotExist, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from apps.matches.room import NoRoomError
from apps.operations.arranging import NotReadyError
from sadc_platform.engine.errors import BadFieldError, BadInputError

_NOT_FOUND = "There is no such thing, or it is not yours to see."


class ErrorSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(allow_null=True, help_text="Such as `title` or `marks.3.time`.")
    code = serializers.CharField()
    message = serializers.CharField()


class ErrorsSerializer(serializers.Serializer[Any]):
    errors = ErrorSerializer(many=True)  # type: ignore[assignment]


class RefusalError(exceptions.APIException):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status_code = status


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, BadFieldError):
        error = exceptions.ValidationError({error.field: [error.cause]})
    elif isinstance(error, NoRoomError):
        error = RefusalError(error.status, error.code, str(error))
    elif isinstance(error, NotReadyError):
        error = RefusalError(409, "not_ready", str(error))
    elif isinstance(error, BadInputError):
        error = RefusalError(400, "invalid", str(error))
    elif isinstance(error, Http404 | ObjectDoesNotExist):
        error = exceptions.NotFound(_NOT_FOUND)
    elif isinstance(error, SuspiciousOperation | UnreadablePostError):
        error = exceptions.ParseError("The request is too large, or did not arrive whole.")
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        response.data = {"errors": list(_flattened(error.detail, ()))}
    return response


def _flattened(detail: Any, path: tuple[object, ...]) -> Iterator[dict[str, Any]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flattened(inner, path if name == "non_field_errors" else (*path, name))
    elif isinstance(detail, list):
        for number, inner in enumerate(detail):
            yield from _flattened(inner, path if isinstance(inner, str) else (*path, number))
    else:
        # What a client sent may be quoted here, and may hold half of a surrogate pair.
        field, message = (text.encode(errors="replace").decode() for text in (".".join(map(str, path)), str(detail)))
        yield {"field": field or None, "code": getattr(detail, "code", None) or "invalid", "message": message}


def error_reply(status: int, code: str, message: str) -> JsonResponse:
    return JsonResponse({"errors": [{"field": None, "code": code, "message": message}]}, status=status)


@csrf_exempt
@login_not_required
def unknown_address(request: HttpRequest) -> JsonResponse:
    return error_reply(404, "not_found", "The API has no such address. Each ends in a slash; /api/v1/docs/ lists them.")
