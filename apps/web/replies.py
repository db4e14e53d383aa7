"""How a view answers input that it cannot use."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse

from sadc_platform.engine.errors import BadInputError


@contextmanager
def showing_errors(request: HttpRequest) -> Iterator[None]:
    """Put the cause of bad input at the top of the next page."""
    try:
        yield
    except BadInputError as error:
        messages.error(request, str(error))


def json_view(view: Callable[..., dict[str, Any]]) -> Callable[..., HttpResponse]:
    """Give a view the request's JSON object, and send back its own or the cause of a refusal."""

    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return JsonResponse(view(request, _json_object(request), **arguments))
        except BadInputError as error:
            return JsonResponse({"error": str(error)}, status=400)

    return wrapped


def _json_object(request: HttpRequest) -> dict[str, Any]:
    try:
        sent = json.loads(request.body)
        # JSON can spell half of a surrogate pair, which no database will store.
        json.dumps(sent, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise BadInputError("The request is not valid JSON.") from error
    if not isinstance(sent, dict):
        raise BadInputError("The request must be a JSON object.")
    return sent
