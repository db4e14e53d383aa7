"""How a process holds its database connections."""

import time

from django.db import InterfaceError, OperationalError, connection, connections

from sadc_platform.locks import uses_postgresql

OUTAGE_ERRORS = (OperationalError, InterfaceError)
POOL_CONNECTIONS = 12

LONGEST_OUTAGE_SECONDS = 120


def share_between_threads() -> None:
    """A web process has more threads than PostgreSQL would give it connections. Call this before the first query."""
    if uses_postgresql():
        wanted = connections.settings["default"]
        # A pool backs off for ever longer while the server is away, unless it gives up and starts afresh.
        wanted["OPTIONS"]["pool"] = {"min_size": 2, "max_size": POOL_CONNECTIONS, "timeout": 10, "reconnect_timeout": 2}
        # Shorter than the wait for the pool, so that those who wait for one team's turn make way for the others.
        wanted["OPTIONS"]["options"] += " -c lock_timeout=5s"
        wanted["CONN_MAX_AGE"] = 0


def release_while_waiting() -> None:
    """Hand a shared connection back before waiting on a client. The next query takes another."""
    if "pool" in connection.settings_dict["OPTIONS"] and not connection.in_atomic_block:
        connection.close()


def wait_for_database() -> None:
    """Replace a connection that has broken, waiting for a server that is restarting."""
    deadline = time.monotonic() + LONGEST_OUTAGE_SECONDS
    while uses_postgresql() and not connection.in_atomic_block and not connection.is_usable():
        try:
            connection.close()
            connection.ensure_connection()
        except OUTAGE_ERRORS:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
