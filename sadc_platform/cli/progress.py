"""Progress bars, on stderr and only for a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from sadc_platform.engine.progress import Progress

_STEPS = 200


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    with click.progressbar(length=_STEPS, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda fraction: bar.update(max(round(fraction * _STEPS) - bar.pos, 0))
        bar.update(_STEPS - bar.pos)
