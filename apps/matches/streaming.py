"""Send a file once a view has decided that it may be seen. Stored ones get Range support."""

import hashlib
import os
import re

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.http import parse_range_header
from werkzeug.wrappers import Response
from werkzeug.wsgi import FileWrapper

from sadc_platform.connections import release_while_waiting
from sadc_platform.stores import store

# A player that has buffered enough stops reading. Short replies keep it from holding a thread while it does.
LONGEST_REPLY_BYTES = 2 * 2**20
_READ_BYTES = 256 * 2**10


def _private(download_name: str | None) -> dict[str, str]:
    headers = {"Cache-Control": "private, no-cache"}
    if download_name:
        plain_name = re.sub(r"[\x00-\x1f\x7f/\\]+", " ", download_name)
        headers["Content-Disposition"] = content_disposition_header(True, plain_name) or ""
    return headers


def send_bytes(content: bytes, media_type: str, download_name: str) -> HttpResponse:
    return HttpResponse(content, media_type, headers=_private(download_name))


def send_figure(svg: bytes, name: str) -> HttpResponse:
    """A picture in a page ignores the header that makes a link download it."""
    return send_bytes(svg, "image/svg+xml", f"{name}.svg")


def stream_file(
    request: HttpRequest, name: str | None, media_type: str, *, download_name: str | None = None
) -> HttpResponseBase:
    """Every reply passes through here, from a bucket too: no link is given out that could outlast someone's access."""
    release_while_waiting()
    environ, read_bytes = dict(request.META), _READ_BYTES
    wanted = parse_range_header(request.headers.get("Range"))
    # A download that is being resumed takes a short reply for the whole rest, so it is never cut short.
    if wanted and not download_name and (start := wanted.ranges[0][0]) >= 0:
        stop = min(wanted.ranges[0][1] or start + LONGEST_REPLY_BYTES, start + LONGEST_REPLY_BYTES)
        # In one read, which is one request to a bucket.
        environ["HTTP_RANGE"], read_bytes = f"bytes={start}-{stop - 1}", stop - start
    try:
        file = store().source(name or "").open("rb")
    except FileNotFoundError as error:
        raise Http404 from error
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    sent = Response(FileWrapper(file, read_bytes), content_type=media_type, direct_passthrough=True)
    sent.content_length = size
    sent.set_etag(hashlib.sha256(f"{name} {size}".encode()).hexdigest()[:32])
    try:
        sent.make_conditional(environ, accept_ranges=True, complete_length=size)
    except RequestedRangeNotSatisfiable:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers = {name: value for name, value in sent.headers if name != "Date"} | _private(download_name)
    return StreamingHttpResponse(sent.get_app_iter(environ), status=sent.status_code, headers=headers)
