"""Locks that hold across processes, and with PostgreSQL across machines. Each ends with the process that holds it."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection

# Subjects share lock files, which can then stay for ever. Removing one that somebody is about to lock is a race.
_FILES_OF_A_KIND = 64
_LOCK_TIMED_OUT = "55P03"

# Turns that a request has given up waiting for. Further ones do not queue for these, each holding a connection.
_held_up: set[int] = set()


def uses_postgresql() -> bool:
    return connection.vendor == "postgresql"


def take_turn(team_id: object) -> None:
    """Begin a transaction with this, and no other of the team's runs until it ends, as is always so in SQLite."""
    if uses_postgresql():
        _wait_for_turn(_key("team", team_id), "lock")


def share_turn(team_id: object, person_id: object) -> None:
    """For a transaction that writes only one person's rows. It runs beside other people's, and beside no other."""
    if uses_postgresql():
        _wait_for_turn(_key("team", team_id), "lock_shared", f", pg_advisory_xact_lock({_key('person', person_id)})")


def _wait_for_turn(key: int, kind: str, further_locks: str = "") -> None:
    if key in _held_up and not _ask(f"pg_try_advisory_xact_{kind}({key})"):
        raise OperationalError("Another change to this team is taking long.")
    _held_up.discard(key)
    try:
        _ask(f"pg_advisory_xact_{kind}({key}){further_locks}")
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _LOCK_TIMED_OUT:
            _held_up.add(key)
        raise


@contextmanager
def exclusive(kind: str, subject: object = "") -> Iterator[None]:
    """Hold a lock with no transaction open, for work that is too slow for one."""
    key = _key(kind, subject)
    if not uses_postgresql():
        with _lock_file(kind, key) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    _ask(f"pg_advisory_lock({key})")
    try:
        yield
    finally:
        with suppress(DatabaseError):
            _ask(f"pg_advisory_unlock({key})")


def is_held_elsewhere(kind: str) -> bool:
    key = _key(kind, "")
    if uses_postgresql():
        return not _ask(f"pg_try_advisory_xact_lock_shared({key})")
    with _lock_file(kind, key) as file, suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return False
    return True


def _key(kind: str, subject: object) -> int:
    return int.from_bytes(hashlib.sha256(f"sadc {kind} {subject}".encode()).digest()[:8], signed=True)


def _ask(calls: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {calls}")
        return bool(cursor.fetchone()[0])


def _lock_file(kind: str, key: int) -> TextIO:
    file: TextIO = (settings.LOCKS_DIR / f"{kind}-{key % _FILES_OF_A_KIND}").open("a")
    return file
