"""What a vote is taken on. Times are match time."""

from dataclasses import dataclass
from typing import NamedTuple

from sadc_platform.engine.spans import Span


class Ballot(NamedTuple):
    """One mark. A rough one says only that the event lies somewhere between its start and its end."""

    id: str
    voter: str
    kind: str
    time: float
    start: float
    end: float
    is_rough: bool = False
    # From quick review, where the same event can be met twice, or again when the match is watched.
    is_answer: bool = False


@dataclass(frozen=True)
class Tally:
    """A voter's record over the seconds in which someone else could check them."""

    hits: float = 0.0
    misses: float = 0.0
    false_marks: float = 0.0
    seconds: float = 0.0

    @property
    def accuracy(self) -> float | None:
        """The F1 of their marks against the agreed events, once there is something to go on."""
        attempts = 2 * self.hits + self.misses + self.false_marks
        return 2 * self.hits / attempts if attempts >= 1 else None


@dataclass(frozen=True)
class Voter:
    """A trusted voter is an analyst or a file. Their marks stand, and a later one in the list outranks an earlier."""

    id: str
    watched: tuple[Span, ...]
    is_trusted: bool = False
    in_other_matches: Tally = Tally()


@dataclass(frozen=True)
class Ruling:
    """An analyst's decision, with the marks that it was made about."""

    id: str
    is_accepted: bool
    kind: str
    time: float
    ballot_ids: frozenset[str] = frozenset()
