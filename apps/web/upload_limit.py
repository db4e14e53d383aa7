from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.matches.room import FORM_OVERHEAD_BYTES
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES


def limit_form_uploads(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Refuse a form with too large a file before Django stores it, which it does ahead of any view or sign-in."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        is_form = request.content_type == "multipart/form-data"
        # The API reads no body until it has checked the token, and has limits of its own.
        if (
            is_form
            and not request.path.startswith("/api/")
            and length.isdecimal()
            and float(length) > LARGEST_FILE_BYTES + FORM_OVERHEAD_BYTES
        ):
            return render(request, "labels/too_large.html", status=413)
        return get_response(request)

    return middleware
