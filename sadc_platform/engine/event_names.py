"""The event types that every team starts with, and what other tools call them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class UsualType:
    name: str
    colour: str
    key: str
    lead_seconds: float
    lag_seconds: float
    synonyms: tuple[str, ...]


_SHOTS = ("shot", "shots", "shot on target", "shots on target", "shots off target")
USUAL_TYPES = (
    UsualType("Goal", "#16a34a", "g", 10, 15, ("goals", "own goal")),
    UsualType("Goal attempt", "#0284c7", "a", 8, 4, ("goal attempts", *_SHOTS)),
    UsualType("Penalty", "#9333ea", "p", 6, 8, ("penalty kick", "penalties")),
    UsualType("Free kick", "#ea580c", "f", 4, 8, ("direct free kick", "free kicks", "freekick")),
    UsualType("Corner", "#db2777", "c", 4, 8, ("corner kick", "corners")),
    UsualType("Yellow card", "#eab308", "y", 8, 4, ("yellow cards",)),
    UsualType("Red card", "#dc2626", "r", 8, 8, ("red cards", "yellow >red card")),
)


def plain_name(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold())).strip() or name


USUAL_BY_PLAIN_NAME = {name: each for each in USUAL_TYPES for name in (plain_name(each.name), *each.synonyms)}


def likely_time(start: float, end: float, lead_seconds: float, lag_seconds: float) -> float:
    """Return where in a span its moment probably lies, for a label that does not say."""
    return start + (end - start) * (lead_seconds / (lead_seconds + lag_seconds) if lead_seconds + lag_seconds else 0.5)
