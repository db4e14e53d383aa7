"""Take a file in, piece by piece, and make it a match. The browser and `sadc add` both come through here."""

import errno
import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path, PurePath

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, Team, User
from apps.jobs.spare_files import discard_folder
from apps.matches import services
from apps.matches.content_hash import chained, content_hash
from apps.matches.files import plain_file_name
from apps.matches.models import Match, Part, Upload, UploadQuerySet, part_folder
from apps.matches.room import NoSpaceError, check_quota, check_size, check_space
from sadc_platform.confinement import confined
from sadc_platform.connections import POOL_CONNECTIONS, release_while_waiting
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.admission import admit
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.locks import exclusive, take_turn
from sadc_platform.stores import store
from sadc_platform.stores.base import BLOCK_BYTES, PiecesLostError, StoreError

KEEP_UNTOUCHED = timedelta(days=7)

_READ_BYTES = 256 * 2**10

# An upload's lock keeps a database connection while the store works, and a slow store must not take them all.
_places = threading.Semaphore(POOL_CONNECTIONS // 2)


class WrongOffsetError(Exception):
    """The server holds more or less of the file than the sender thinks."""


def uploads_of(user: User) -> UploadQuerySet:
    return Upload.objects.for_user(user, Role.ANALYST).filter(user=user)


def stored_name(upload: Upload) -> str:
    suffix = PurePath(upload.file_name).suffix.lower()
    return f"{part_folder(upload.id)}/original{suffix if re.fullmatch(r'[.][a-z0-9]{1,5}', suffix) else ''}"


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
        take_turn(team.id)
        same = Upload.objects.unfinished().filter(team=team, user=user, size=size, fingerprint=fingerprint)
        if fingerprint and (upload := same.first()):
            set_details(upload, details)
            return upload
        check_quota(team, size)
        check_space(size)
        return Upload.objects.create(
            team=team,
            user=user,
            file_name=plain_file_name(file_name),
            size=size,
            details=details,
            fingerprint=fingerprint,
        )


@transaction.atomic
def set_details(upload: Upload, details: Mapping[str, str]) -> None:
    """Add details that are typed during an upload, even if it has just finished."""
    services.check_details(details)
    take_turn(upload.team_id)
    upload.refresh_from_db()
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
    while piece := _read_piece(read, block_left := min(BLOCK_BYTES - offset % BLOCK_BYTES, upload.size - offset)):
        with _holding(upload):
            if offset != upload.received:
                raise WrongOffsetError
            if block := store().append(stored_name(upload), offset, piece, ends_block=len(piece) == block_left):
                upload.running_hash = chained(upload.running_hash, block)
            upload.received = offset = offset + len(piece)
            row = Upload.objects.filter(id=upload.id)
            # The upload may have been cancelled while this piece was being written.
            if not row.update(running_hash=upload.running_hash, received=offset, touched_at=timezone.now()):
                discard_folder(part_folder(upload.id))
                raise Upload.DoesNotExist
        progress(offset / upload.size)


def _read_piece(read: Callable[[int], bytes], size: int) -> bytes:
    release_while_waiting()
    pieces = []
    while size and (more := read(min(_READ_BYTES, size))):
        pieces.append(more)
        size -= len(more)
    return b"".join(pieces)


@contextmanager
def _holding(upload: Upload) -> Iterator[None]:
    """Let one request at a time work on an upload, whichever process or machine each has reached."""
    release_while_waiting()
    if not _places.acquire(timeout=30):
        raise StoreError("Storing other uploads is taking too long.")
    try:
        with exclusive("upload", upload.id):
            upload.refresh_from_db()
            yield
    except PiecesLostError as error:
        discard(upload)
        raise Upload.DoesNotExist from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise NoSpaceError("The server's disk is full. Free some space, then continue the upload.") from error
        raise
    finally:
        _places.release()


def finish_if_whole(upload: Upload) -> None:
    """Make the match, once. A file that cannot be used is removed, and the error gives the cause."""
    if upload.match_id or upload.received < upload.size:
        return
    name = stored_name(upload)
    with _holding(upload):
        if upload.match_id:
            return
        store().seal(name, upload.size)
        try:
            recording = confined(admit, store().source(name), max_seconds=settings.MAX_MATCH_SECONDS)
        except BadInputError:
            discard(upload)
            raise
        except MediaFailedError as error:
            # The fault may be the server's, so the file is kept.
            raise BadInputError(f"{error} Choose the file again to retry, or convert it to MP4 first.") from error
        part = Part(
            id=upload.id, original=name, file_name=upload.file_name, size=upload.size, content_hash=upload.running_hash
        )
        with transaction.atomic():
            take_turn(upload.team_id)
            upload.refresh_from_db()
            upload.match = services.create_match(upload.team, part, recording, upload.details, created_by=upload.user)
            upload.save(update_fields=["match", "touched_at"])


@transaction.atomic
def discard(upload: Upload) -> None:
    """Remove an unfinished upload. A finished one's file is its match's, and stays."""
    take_turn(upload.team_id)
    if Upload.objects.unfinished().filter(id=upload.id).delete()[0]:
        discard_folder(part_folder(upload.id))


def discard_abandoned() -> None:
    for upload in Upload.objects.filter(touched_at__lt=timezone.now() - KEEP_UNTOUCHED):
        discard(upload)
        upload.delete()


def start_unfinished_afresh() -> None:
    """For a restored database, whose backup holds no half-sent files. Choosing the file again sends all of it."""
    Upload.objects.unfinished().update(received=0, running_hash="")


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
    confined(admit, path, max_seconds=settings.MAX_MATCH_SECONDS)
    size = path.stat().st_size
    alike = Part.objects.filter(match__team=team, file_name=plain_file_name(name or path.name), size=size)
    if alike and (same := alike.filter(content_hash=content_hash(path)).first()):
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
