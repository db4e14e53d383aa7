"""Helper processes. They are started with `subprocess`, because a Celery pool process may not use `multiprocessing`."""

import os
import subprocess
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.errors import MediaFailedError

# glibc raises these thresholds as it goes, and then keeps one copy of a long file's index beside the next.
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(16 * 2**20),
}


class Helper:
    """Runs a module's function, which is given the descriptor of its end of `connection`."""

    def __init__(self, serve: Callable[[int], None]) -> None:
        self.connection: Connection
        self.connection, theirs = Pipe()
        with theirs:
            program = f"from {serve.__module__} import {serve.__name__} as serve; serve({theirs.fileno()})"
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                pass_fds=[theirs.fileno()],
                env=os.environ | _ENVIRONMENT,
                # Out of reach of Ctrl-C, which the parent handles. A helper ends when its parent's pipe closes.
                process_group=0,
            )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


def sendable(error: Exception) -> Exception:
    """Not every exception survives pickling, and no traceback does, so the others travel as text."""
    if isinstance(error, BadInputError | OSError) and not type(error).__module__.startswith("av."):
        return error
    failure = MediaFailedError(f"The recording could not be decoded: {type(error).__name__}: {error}")
    failure.add_note("".join(traceback.format_exception(error)))
    return failure
