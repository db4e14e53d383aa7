"""Sets of time, as sorted (start, end) pairs that do not touch."""

from collections.abc import Iterable, Sequence

Span = tuple[float, float]


def merged(spans: Iterable[Sequence[float]], *, bridge: float = 0.0) -> list[Span]:
    """Sort spans, and join those that overlap or lie within `bridge` seconds of each other."""
    joined: list[Span] = []
    for start, end in sorted((span[0], span[1]) for span in spans if span[1] > span[0]):
        if joined and start <= joined[-1][1] + bridge:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def within(spans: Iterable[Sequence[float]], first: float, last: float) -> list[Span]:
    return [(max(start, first), min(end, last)) for start, end in spans if start < last and end > first]


def without(spans: Sequence[Span], holes: Iterable[Sequence[float]]) -> list[Span]:
    remaining, ahead = [], merged(holes)[::-1]
    for start, end in spans:
        while ahead and ahead[-1][0] < end:
            hole_start, hole_end = ahead[-1]
            if hole_start > start:
                remaining.append((start, hole_start))
            start = max(start, hole_end)
            if hole_end > end:
                break
            ahead.pop()
        if start < end:
            remaining.append((start, end))
    return remaining


def seconds_in(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)
