from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")

# Called often with the fraction done. It may raise to stop the work, which must then clean up after itself.
Progress = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """Stand in for a caller who is not watching."""


def portion(progress: Progress, start: float, size: float) -> Progress:
    """Return the callback for one step that takes up `size` of the whole, beginning at `start`."""
    return lambda fraction: progress(start + size * fraction)


def each_with_progress(
    items: Sequence[_Item], progress: Progress, sizes: Sequence[float] = ()
) -> Iterator[tuple[_Item, Progress]]:
    """Yield each item with the callback for its share of the work, and report as each one begins."""
    sizes = sizes or [1] * len(items)
    done, total = 0.0, sum(sizes)
    for item, size in zip(items, sizes, strict=True):
        progress(done / total)
        yield item, portion(progress, done / total, size / total)
        done += size


def counting(total: int, progress: Progress) -> Callable[[int], None]:
    """Return a function that is told each further amount done."""
    done = 0

    def count(amount: int) -> None:
        nonlocal done
        done += amount
        progress(min(done / max(total, 1), 1.0))

    return count
