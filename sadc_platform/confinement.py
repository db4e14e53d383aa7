"""Look into users' recordings outside the web process, so that a file which hangs or floods a decoder harms nobody."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar

import psutil

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.helper_process import Helper, sendable
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.sizes import format_size

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_MOST_HELPERS = 4
_LOOK_EVERY_SECONDS = 0.05


class OverLimitError(BadInputError):
    @classmethod
    def of_memory(cls, most_bytes: int) -> "OverLimitError":
        return cls(
            f"This needs more than the {format_size(most_bytes)} of memory that is allowed (SADC_MAX_DECODING_GB)."
        )


def memory_bytes(pid: int | None = None) -> int:
    """Return what a process and all that it has started are holding."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


@dataclass
class Confinement:
    most_bytes: int
    most_seconds: float = 120
    _idle: list[Helper] = field(default_factory=list)
    _places: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_MOST_HELPERS))

    def call(self, function: Callable[..., _Result], *arguments: Any, **options: Any) -> _Result:
        with self._places:
            helper = self._take_helper()
            try:
                answer: _Result = self._ask(helper, (function, arguments, options))
            except BaseException:
                helper.close()
                raise
            if self._idle:
                helper.close()
            else:
                self._idle.append(helper)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _take_helper(self) -> Helper:
        with suppress(IndexError):
            while (helper := self._idle.pop()).process.poll() is not None:
                helper.close()
            return helper
        return Helper(serve)

    def _ask(self, helper: Helper, request: object) -> Any:
        deadline = time.monotonic() + self.most_seconds
        try:
            helper.connection.send(request)
            while not helper.connection.poll(_LOOK_EVERY_SECONDS):
                if psutil.Process(helper.process.pid).memory_info().rss > self.most_bytes:
                    raise OverLimitError.of_memory(self.most_bytes)
                if time.monotonic() > deadline:
                    raise MediaFailedError(f"The recording could not be opened within {self.most_seconds:g} s.")
            return helper.connection.recv()
        except (EOFError, ConnectionError, psutil.NoSuchProcess) as error:
            raise MediaFailedError("The process that opens recordings stopped unexpectedly.") from error


_confinement: Confinement | None = None


def confine(most_bytes: int) -> None:
    """For the web process. A job is held to its limits as a whole, and a command has only its own user to harm."""
    global _confinement
    _confinement = Confinement(most_bytes)


def confined(function: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
    return _confinement.call(function, *args, **kwargs) if _confinement else function(*args, **kwargs)


def serve(descriptor: int) -> None:
    with Connection(descriptor) as parent, suppress(ConnectionError, EOFError):
        while True:
            function, arguments, options = parent.recv()
            try:
                answer = function(*arguments, **options)
            except Exception as error:
                answer = sendable(error)
            parent.send(answer)
