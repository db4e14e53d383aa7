"""Take a file in, piece by piece, and make it a match. The browser and `sadc add` both come through here."""

import errno
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from apps.accounts.models import Role, Team, User
from apps.matches import services, staging
from apps.matches.files import local_path, plain_file_name, remove_folder
from apps.matches.models import Match, Part, Upload, UploadQuerySet, part_folder
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.media.admission import admit
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.sizes import format_size

KEEP_UNTOUCHED = timedelta(days=7)
IN_PROGRESS_WITHIN = timedelta(minutes=10)

# Left free for the database and for the features of what is being uploaded.
SPARE_BYTES = 200 * 10**6

_FORM_OVERHEAD_BYTES = 10_000
_READ_BYTES = 256 * 2**10


class TooLargeError(BadInputError):
    pass


class NoSpaceError(BadInputError):
    pass


class WrongOffsetError(Exception):
    """The server holds more or less of the file than the sender thinks."""


def uploads_of(user: User) -> UploadQuerySet:
    return Upload.objects.for_user(user, Role.ANALYST).filter(user=user)


def check_size(size: int) -> None:
    if size > settings.MAX_FILE_BYTES:
        limit = format_size(settings.MAX_FILE_BYTES)
        raise TooLargeError(f"The file is {format_size(size)}, and the limit is {limit} (SADC_MAX_FILE_GB).")


def check_room_for_form(user: User, size: int) -> None:
    """Refuse a whole-file upload before any of it is read. It is stored twice for a moment."""
    if not Team.objects.for_user(user, Role.ANALYST).exists():
        raise BadFieldError("team", "Name a team in which you are admin or analyst.")
    check_size(size - _FORM_OVERHEAD_BYTES)
    check_space(2 * size)


def start_upload(
    team: Team, user: User | None, *, file_name: str, size: int, details: Mapping[str, str], fingerprint: str = ""
) -> Upload:
    """Begin an upload. The same fingerprint from the same person gives back the one that is under way."""
    if size == 0:
        raise BadInputError("The file is empty.")
    check_size(size)
    details = {name: value for name, value in details.items() if value}
    services.check_details(details)
    fingerprint = hashlib.sha256(fingerprint.encode()).hexdigest() if fingerprint else ""
    with transaction.atomic():
        same = Upload.objects.unfinished().filter(team=team, user=user, size=size, fingerprint=fingerprint)
        if fingerprint and (upload := same.first()):
            set_details(upload, details)
            return upload
        check_space(size)
        upload = Upload.objects.create(
            team=team,
            user=user,
            file_name=plain_file_name(file_name),
            size=size,
            details=details,
            fingerprint=fingerprint,
        )
        staging.create(upload)
    return upload


def check_space(size: int) -> None:
    under_way = Upload.objects.unfinished().filter(touched_at__gt=timezone.now() - IN_PROGRESS_WITHIN)
    promised = under_way.aggregate(bytes=Sum(F("size") - F("received"), default=0))["bytes"]
    room = max(staging.free_bytes() - promised - SPARE_BYTES, 0)
    if size > room:
        raise NoSpaceError(f"The file is {format_size(size)}, and the server has room for {format_size(room)}.")


@transaction.atomic
def set_details(upload: Upload, details: Mapping[str, str]) -> None:
    """Add details that are typed during an upload, even if it has just finished."""
    services.check_details(details)
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    upload.details |= details
    upload.save(update_fields=["details", "touched_at"])
    if upload.match:
        services.update_details(upload.match, upload.details)


def receive(upload: Upload, offset: int, read: Callable[[int], bytes], *, progress: Progress = ignore_progress) -> None:
    """Store what `read` gives, until it ends or the file is whole.

    No lock is held while waiting for bytes, so a dead connection never blocks the one that replaces it.
    """
    if offset != upload.received:
        raise WrongOffsetError
    while piece := _read_piece(read, min(staging.HASH_BLOCK_BYTES, upload.size - offset)):
        with _holding(upload) as file:
            if offset != upload.received:
                raise WrongOffsetError
            upload.running_hash = staging.append(file, upload, piece)
            upload.received = offset = offset + len(piece)
            row = Upload.objects.filter(id=upload.id)
            # The upload may have been cancelled while this piece was being written.
            if not row.update(running_hash=upload.running_hash, received=offset, touched_at=timezone.now()):
                raise Upload.DoesNotExist
        progress(offset / upload.size)


def _read_piece(read: Callable[[int], bytes], size: int) -> bytearray:
    piece = bytearray()
    while len(piece) < size and (more := read(min(_READ_BYTES, size - len(piece)))):
        piece += more
    return piece


@contextmanager
def _holding(upload: Upload) -> Iterator[BinaryIO]:
    try:
        with staging.locked(upload) as file:
            upload.refresh_from_db()
            yield file
    except FileNotFoundError as error:
        raise Upload.DoesNotExist from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise NoSpaceError("The server's disk is full. Free some space, then continue the upload.") from error
        raise


def finish_if_whole(upload: Upload) -> None:
    """Make the match, once. A file that cannot be used is removed, and the error gives the cause."""
    if upload.match_id or upload.received < upload.size:
        return
    name = staging.stored_name(upload)
    with _holding(upload):
        if upload.match_id:
            return
        try:
            recording = admit(local_path(name), max_seconds=settings.MAX_MATCH_SECONDS)
        except BadInputError:
            discard(upload)
            raise
        part = Part(
            id=upload.id, original=name, file_name=upload.file_name, size=upload.size, content_hash=upload.running_hash
        )
        with transaction.atomic():
            upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
            upload.match = services.create_match(upload.team, part, recording, upload.details, created_by=upload.user)
            upload.save(update_fields=["match", "touched_at"])


def discard(upload: Upload) -> None:
    """Remove an unfinished upload. A finished one's file is its match's, and stays."""
    if Upload.objects.unfinished().filter(id=upload.id).delete()[0]:
        remove_folder(part_folder(upload.id))


def discard_abandoned() -> None:
    for upload in Upload.objects.filter(touched_at__lt=timezone.now() - KEEP_UNTOUCHED):
        discard(upload)
        upload.delete()


def add_file(
    team: Team,
    path: Path,
    *,
    name: str = "",
    details: Mapping[str, str] | None = None,
    by: User | None = None,
    progress: Progress = ignore_progress,
) -> tuple[Match, bool]:
    """Copy a file in as a match, unless the team has it under that name. Return the match and whether it is new."""
    admit(path, max_seconds=settings.MAX_MATCH_SECONDS)
    size = path.stat().st_size
    alike = Part.objects.filter(match__team=team, file_name=plain_file_name(name or path.name), size=size)
    if alike and (same := alike.filter(content_hash=staging.content_hash(path)).first()):
        return same.match, False
    upload = start_upload(team, by, file_name=name or path.name, size=size, details=details or {})
    try:
        with path.open("rb") as file:
            receive(upload, 0, file.read, progress=progress)
        finish_if_whole(upload)
    finally:
        discard(upload)
    if upload.match is None:
        raise BadInputError("The file shrank while it was being copied.")
    return upload.match, True
