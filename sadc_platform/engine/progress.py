from collections.abc import Callable

# Called often with the fraction done. It may raise to stop the work, which must then clean up after itself.
Progress = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """Stand in for a caller who is not watching."""


def portion(progress: Progress, start: float, size: float) -> Progress:
    """Return the callback for one step that takes up `size` of the whole, beginning at `start`."""
    return lambda fraction: progress(start + size * fraction)
