"""Send a file once a view has decided that it may be seen. Stored ones get Range support."""

import re

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.http import parse_range_header
from werkzeug.utils import send_file
from werkzeug.wsgi import FileWrapper

from apps.matches.files import local_path

# A player that has buffered enough stops reading. Short replies keep it from holding a thread while it does.
LONGEST_REPLY_BYTES = 2 * 2**20
_READ_BYTES = 256 * 2**10


def safe_download_name(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f/\\]+", " ", name)


def send_bytes(content: bytes, media_type: str, download_name: str) -> HttpResponse:
    disposition = content_disposition_header(True, safe_download_name(download_name))
    return HttpResponse(
        content, media_type, headers={"Content-Disposition": disposition, "Cache-Control": "private, no-cache"}
    )


def send_figure(svg: bytes, name: str) -> HttpResponse:
    """A picture in a page ignores the header that makes a link download it."""
    return send_bytes(svg, "image/svg+xml", f"{name}.svg")


def stream_file(
    request: HttpRequest, name: str | None, media_type: str, *, download_name: str | None = None
) -> HttpResponseBase:
    # Werkzeug can seek only in its own wrapper; in the server's it would read up to the range.
    environ = request.META | {"wsgi.file_wrapper": lambda file, _: FileWrapper(file, _READ_BYTES)}
    wanted = parse_range_header(request.headers.get("Range"))
    # A download that is being resumed takes a short reply for the whole rest, so it is never cut short.
    if wanted and not download_name and (start := wanted.ranges[0][0]) >= 0:
        stop = min(wanted.ranges[0][1] or start + LONGEST_REPLY_BYTES, start + LONGEST_REPLY_BYTES)
        environ["HTTP_RANGE"] = f"bytes={start}-{stop - 1}"
    try:
        sent = send_file(
            local_path(name),
            environ,
            media_type,
            as_attachment=bool(download_name),
            download_name=safe_download_name(download_name) if download_name else None,
        )
    except RequestedRangeNotSatisfiable as error:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{error.length}"})
    except FileNotFoundError as error:
        raise Http404 from error
    headers = {name: value for name, value in sent.headers if name != "Date"} | {"Cache-Control": "private, no-cache"}
    return StreamingHttpResponse(sent.get_app_iter(environ), status=sent.status_code, headers=headers)
