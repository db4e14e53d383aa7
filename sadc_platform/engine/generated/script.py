"""What happens in a generated match, and when. Such matches test plumbing and speed, never accuracy."""

from dataclasses import dataclass

import numpy as np

GOAL, ATTEMPT, CHANT, WHISTLE = "Goal", "Goal attempt", "Chant", "Whistle"

_LENGTHS = {GOAL: 14.0, ATTEMPT: 5.0, CHANT: 20.0, WHISTLE: 0.7}
_ORDER = (GOAL, ATTEMPT, CHANT, ATTEMPT, WHISTLE, GOAL, ATTEMPT, WHISTLE, ATTEMPT, CHANT, ATTEMPT, WHISTLE, ATTEMPT)


@dataclass(frozen=True)
class Happening:
    kind: str
    time: float
    length: float
    rise_db: float


@dataclass(frozen=True)
class Script:
    seed: int
    duration: float
    happenings: tuple[Happening, ...]

    def times(self, *kinds: str) -> list[float]:
        return [happening.time for happening in self.happenings if happening.kind in kinds]


def write_script(seed: int, duration: float) -> Script:
    """Spread goals, attempts, chants and whistles over a match. The same seed gives the same match."""
    random = np.random.default_rng(seed)
    slots = max(int(duration / np.clip(duration / 60, 30, 90)), 1)
    slot_seconds = duration / slots
    happenings = [Happening(WHISTLE, 1.0, _LENGTHS[WHISTLE], 10.0)]
    for slot, turn in enumerate(random.permutation(slots)):
        kind = _ORDER[turn % len(_ORDER)]
        slack = max(slot_seconds - _LENGTHS[kind], 0.4 * slot_seconds)
        time = round(slot * slot_seconds + slack * random.uniform(0.55, 0.9), 1)
        rise_db = random.uniform(15, 19) if kind == GOAL else random.uniform(7, 12)
        happenings.append(Happening(kind, time, _LENGTHS[kind], rise_db))
    return Script(seed, duration, tuple(happenings))
