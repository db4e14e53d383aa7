"""Measure spans of a recording, here or in helper processes."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import cast

from sadc_platform.engine.features.frames import FRAME_RATE, Frames
from sadc_platform.engine.features.spectrum import measure_stream
from sadc_platform.engine.helper_process import Helper, sendable
from sadc_platform.engine.media.decode import decode_sound
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.media.probe import Recording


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
    helper = stack.enter_context(closing(Helper(serve)))
    helper.connection.send((recording, spans))
    return helper.connection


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
        except Exception as error:
            parent.send(sendable(error))
