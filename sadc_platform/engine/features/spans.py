"""Measure spans of a recording, here or in helper processes.

Helpers are started with `subprocess`, because a Celery pool process may not have `multiprocessing` children.
"""

import os
import subprocess
import sys
import traceback
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import cast

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.frames import FRAME_RATE, Frames
from sadc_platform.engine.features.spectrum import measure_stream
from sadc_platform.engine.media.decode import decode_sound
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.media.probe import Recording

# glibc raises these thresholds as it goes, and then keeps one span's copy of a long file's index beside the next.
_HELPER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(16 * 2**20),
}


@dataclass(frozen=True)
class Piece:
    first_frame: int
    frames: Frames
    seconds_reached: float


def measure_spans(recording: Recording, spans: Sequence[range]) -> Generator[Piece]:
    """Yield the frames of each span of frame numbers, a few seconds at a time."""
    for span in spans:
        blocks = decode_sound(recording, start_seconds=span.start / FRAME_RATE)
        for first, frames, seconds_reached in measure_stream(blocks, first_frame=span.start):
            yield Piece(first, frames[: max(span.stop - first, 0)], seconds_reached)
            if first + len(frames) >= span.stop:
                break


def measure_spans_in_helpers(recording: Recording, spans: Sequence[range], *, processes: int) -> Generator[Piece]:
    with ExitStack() as stack:
        busy = [_start_helper(stack, recording, spans[number::processes]) for number in range(processes)]
        while busy:
            for connection in cast(list[Connection], wait(busy)):
                try:
                    pieces = connection.recv()
                except (EOFError, ConnectionError) as error:
                    raise MediaFailedError("The process that decodes the sound stopped unexpectedly.") from error
                if isinstance(pieces, Exception):
                    raise pieces
                if pieces is None:
                    busy.remove(connection)
                else:
                    yield from pieces


def _start_helper(stack: ExitStack, recording: Recording, spans: Sequence[range]) -> Connection:
    ours, theirs = Pipe()
    with theirs:
        helper = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"],
            pass_fds=[theirs.fileno()],
            env=os.environ | _HELPER_ENVIRONMENT,
            # Out of reach of Ctrl-C, which the parent handles. A helper ends when its parent's pipe closes.
            process_group=0,
        )
    stack.enter_context(ours)
    stack.callback(helper.wait)
    stack.callback(helper.kill)
    ours.send((recording, spans))
    return ours


def serve(descriptor: int) -> None:
    """Be a helper: answer one request with batches of pieces, then None or the error that stopped it."""
    with Connection(descriptor) as parent, suppress(ConnectionError, EOFError):
        request, batch = parent.recv(), []
        try:
            for piece in measure_spans(*request):
                batch.append(piece)
                if len(batch) == 16:
                    parent.send(batch)
                    batch = []
            parent.send(batch)
            parent.send(None)
        except BadInputError as error:
            parent.send(error)
        except Exception as error:
            # Not every exception survives pickling, and no traceback does, so both travel as text.
            failure = MediaFailedError(f"The sound could not be decoded: {type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            parent.send(failure)
