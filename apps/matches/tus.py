"""The tus 1.0 protocol for resumable uploads: the core, with creation and termination."""

import base64
import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.urls import reverse

from apps.accounts.models import Team, User
from apps.matches import uploads
from apps.matches.models import DETAILS, Upload, UploadQuerySet
from apps.matches.room import NoRoomError
from sadc_platform.engine.errors import BadInputError

VERSION = "1.0.0"


def _reply(status: int, text: str = "", headers: dict[str, Any] | None = None) -> HttpResponse:
    headers = {"Tus-Resumable": VERSION, "Cache-Control": "no-store", **(headers or {})}
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8", headers=headers)


def _tus_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def wrapped(request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        if request.method == "OPTIONS":
            offers = {"Tus-Extension": "creation,termination", "Tus-Max-Size": settings.MAX_FILE_BYTES}
            return _reply(204, headers={"Tus-Version": VERSION, **offers})
        if request.headers.get("Tus-Resumable") != VERSION:
            return _reply(412, f"Send the header Tus-Resumable: {VERSION}.", {"Tus-Version": VERSION})
        try:
            return view(request, *arguments, **options)
        except BadInputError as error:
            return _reply(error.status if isinstance(error, NoRoomError) else 400, str(error))
        except uploads.WrongOffsetError:
            return _reply(409, "Upload-Offset is not where the upload has got to. Ask with HEAD.")
        except Upload.DoesNotExist:
            return _reply(404, "This upload was removed or has expired. Choose the file again.")
        except UnreadablePostError:
            return _reply(408, "The connection dropped. Ask with HEAD where to continue.")

    return wrapped


@_tus_view
def create(
    request: HttpRequest, user: User, team_of: Callable[[dict[str, str]], Team], *, upload_route: str
) -> HttpResponse:
    """Begin an upload for the team that `team_of` finds, given the upload's metadata."""
    team = team_of(metadata := _metadata(request))
    upload = uploads.start_upload(
        team,
        user,
        file_name=metadata.get("filename", ""),
        size=_count(request, "Upload-Length"),
        details={name: metadata[name] for name in DETAILS if name in metadata},
        fingerprint=metadata.get("fingerprint", request.headers.get("Idempotency-Key", "")),
    )
    return _reply(201, headers={"Location": reverse(upload_route, args=[upload.id])})


@_tus_view
def transfer(request: HttpRequest, own: UploadQuerySet, upload_id: UUID, *, match_route: str) -> HttpResponse:
    upload = own.get(id=upload_id)
    if request.method == "DELETE":
        uploads.discard(upload)
        return _reply(204)
    if request.method == "PATCH":
        if request.content_type != "application/offset+octet-stream":
            return _reply(415, "Send Content-Type: application/offset+octet-stream.")
        offset = _count(request, "Upload-Offset")
        if offset + _count(request, "Content-Length") > upload.size:
            raise BadInputError("This is more than the Upload-Length that was announced.")
        uploads.receive(upload, offset, request.read)
    uploads.finish_if_whole(upload)
    state = {"Upload-Offset": upload.received, "Upload-Length": upload.size}
    match = {"SADC-Match": reverse(match_route, args=[upload.match_id])} if upload.match_id else {}
    return _reply(204 if request.method == "PATCH" else 200, headers=state | match)


def _count(request: HttpRequest, header: str) -> int:
    text = request.headers.get(header, "")
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise BadInputError(f"{header} must be a whole number of bytes.")
    return int(text)


def _metadata(request: HttpRequest) -> dict[str, str]:
    pairs = (pair.strip().partition(" ") for pair in request.headers.get("Upload-Metadata", "").split(","))
    try:
        return {name: base64.b64decode(value, validate=True).decode() for name, _, value in pairs}
    except ValueError as error:
        raise BadInputError("Upload-Metadata values must be UTF-8 text in Base64.") from error
