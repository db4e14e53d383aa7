from dataclasses import dataclass, replace

# Moments are listed from this score up unless the user asks for more or fewer.
DEFAULT_MIN_SCORE = 0.5

SHORTEST_REACTION_SECONDS = 4


@dataclass(frozen=True)
class Moment:
    """`time` is the onset of the reaction, `start` takes in the build-up, and `end` is where it dies down."""

    time: float
    start: float
    end: float
    score: float
    label: str = "Event"

    def shifted(self, seconds: float) -> "Moment":
        return replace(self, time=self.time + seconds, start=self.start + seconds, end=self.end + seconds)
