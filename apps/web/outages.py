"""What a request that ends in an exception is told. A part that is away gives 503, which clients try again after."""

import errno
import sys

from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from sadc_platform.connections import OUTAGE_ERRORS
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.stores.base import StoreError


def _explained(error: BaseException | None) -> tuple[int, str, str]:
    is_outage = isinstance(error, OUTAGE_ERRORS)
    if getattr(error, "errno", None) == errno.ENOSPC or (is_outage and "disk is full" in str(error)):
        return 507, "no_space", "The server's disk is full. Try again once space has been freed."
    if is_outage:
        return 503, "unavailable", "The database is busy or restarting. Try again in a moment."
    if isinstance(error, StoreError):
        return 503, "unavailable", "The file store cannot be reached. Try again in a moment."
    if isinstance(error, DataError):
        return 400, "invalid", "Something that was sent cannot be stored, such as text with a NUL character."
    if isinstance(error, MediaFailedError):
        return 500, "server_error", "The recording could not be opened. The server's log has the details."
    return 500, "server_error", "Something went wrong on the server. Its log has the details."


def server_error(request: HttpRequest) -> HttpResponse:
    status, code, message = _explained(sys.exception())
    if "Tus-Resumable" in request.headers:
        reply = HttpResponse(message, "text/plain; charset=utf-8", status)
    elif request.path.startswith("/api/"):
        reply = JsonResponse({"errors": [{"field": None, "code": code, "message": message}]}, status=status)
    else:
        # With no request, so that nothing asks the database who is signed in.
        reply = HttpResponse(render_to_string("500.html", {"message": message}), status=status)
    if status == 503:
        reply["Retry-After"] = "2"
    return reply
