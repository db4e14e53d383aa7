"""Suggest where the two halves lie: stretches of the right length with whistles, around a break without."""

import math
from collections.abc import Sequence

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.clock import HALF_MINUTES, LONGEST_STOPPAGE_MINUTES
from sadc_platform.engine.features.background import CROWD_BANDS
from sadc_platform.engine.features.frames import FRAME_RATE, Features, to_db
from sadc_platform.engine.spans import Span

_STEP_SECONDS = 15
_LONGEST_BREAK_SECONDS = 30 * 60
_USUAL_STOPPAGE_SECONDS = 2 * 60
# A camera may be started a little late.
_SHORTFALL_SECONDS = 60

# Evidence is counted as the logarithm of how much likelier play is than no play.
_WHISTLE_RATE_OUTSIDE_PLAY = 0.1
_FEWEST_WHISTLES = 4
_UNUSUAL_LEVEL_DB = 4
_USUAL_STEP, _UNUSUAL_STEP = 0.05, -0.3
_PER_ODD_MINUTE = -0.1
_FOR_A_MARKED_EDGE = 1.5
_NEEDED_FOR_A_BREAK = 6


def suggest_periods(
    whistles: Sequence[float],
    duration: float,
    *,
    features: Features | None = None,
    part_starts: Sequence[float] = (),
    half_minutes: int = HALF_MINUTES,
) -> list[Span]:
    """Return (kick-off, end) of each half in match time, or nothing if the recording shows no half-time.

    The break shows as a lack of whistles, as a level unlike that of play in `features`, or as a join between parts.
    """
    heard = np.sort([time for time in whistles if 0 <= time <= duration])
    marks = np.union1d(heard, [0, *part_starts, duration])
    edges = np.union1d(marks, np.arange(0, duration, _STEP_SECONDS))
    level = _level_evidence(features, edges) if features else np.zeros(len(edges))
    before, through = (level + evidence for evidence in _whistle_evidence(heard, edges, half_minutes))
    marked = _FOR_A_MARKED_EDGE * np.isin(edges, marks)

    # The worth of each half that could be, from one edge to a later one.
    half_seconds = half_minutes * 60
    start, end = _pairs(edges, half_seconds - _SHORTFALL_SECONDS, half_seconds + LONGEST_STOPPAGE_MINUTES * 60)
    worth = (through + marked)[end] - (before - marked)[start]
    worth += _PER_ODD_MINUTE * np.abs(edges[end] - edges[start] - half_seconds - _USUAL_STOPPAGE_SECONDS) / 60
    best_until, best_from = np.full((2, len(edges)), -np.inf)
    np.maximum.at(best_until, end, worth)
    np.maximum.at(best_from, start, worth)

    # The worth of a match with each break that could be.
    stop, restart = _pairs(edges, 0, _LONGEST_BREAK_SECONDS)
    joins = np.array([at for at in part_starts if at > 0])
    holds_a_join = np.searchsorted(joins, edges, "right")[restart] > np.searchsorted(joins, edges, "left")[stop]
    # The more whistles there are, the more gaps between them, and the longer the longest is by chance.
    needed = max(_NEEDED_FOR_A_BREAK, 2 * math.log(len(heard) + 1) - 1)
    shows = (through[stop] - before[restart] >= needed) & (restart > stop)
    total = np.where(shows | holds_a_join, best_until[stop] + best_from[restart], -np.inf)
    if total.max() <= 0:
        return []
    beside_the_break = (end == stop[total.argmax()], start == restart[total.argmax()])
    halves = [np.where(is_beside, worth, -np.inf).argmax() for is_beside in beside_the_break]
    return [(float(edges[start[half]]), float(edges[end[half]])) for half in halves]


def _pairs(edges: FloatArray, shortest: float, longest: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of every two edges that are so far apart: (pairs,) for the earlier and for the later."""
    firsts = np.searchsorted(edges, edges + shortest, "left")
    counts = np.searchsorted(edges, edges + longest, "right") - firsts
    earlier = np.repeat(np.arange(len(edges)), counts)
    return earlier, np.arange(len(earlier)) + (firsts - (np.cumsum(counts) - counts))[earlier]


def _whistle_evidence(whistles: FloatArray, edges: FloatArray, half_minutes: int) -> tuple[FloatArray, FloatArray]:
    """Return the evidence up to each edge, without and with a whistle on the edge itself."""
    if len(whistles) < _FEWEST_WHISTLES:
        return np.zeros(len(edges)), np.zeros(len(edges))
    rate = len(whistles) / (2 * half_minutes * 60)
    waiting = -(1 - _WHISTLE_RATE_OUTSIDE_PLAY) * rate * edges
    each = -math.log(_WHISTLE_RATE_OUTSIDE_PLAY)
    return waiting + each * np.searchsorted(whistles, edges), waiting + each * np.searchsorted(whistles, edges, "right")


def _level_evidence(features: Features, edges: FloatArray) -> FloatArray:
    """Return the evidence up to each edge. A break may be quieter than play, or with music louder."""
    size = _STEP_SECONDS * FRAME_RATE
    steps = [features.frames["mel"][first : first + size] for first in range(0, len(features.frames), size)]
    if len(steps) < 2:
        return np.zeros(len(edges))
    level_db = np.array([np.median(to_db(step[:, CROWD_BANDS]).mean(axis=1)) for step in steps])
    # Each half has a usual level of its own, since the gain or the camera's place may change at the break.
    usual_db = np.array([np.median(half) for half in np.array_split(level_db, 2)])
    is_usual = np.abs(level_db[:, None] - usual_db).min(axis=1) < _UNUSUAL_LEVEL_DB
    running = np.cumsum([0, *np.where(is_usual, _USUAL_STEP, _UNUSUAL_STEP)])
    evidence: FloatArray = np.interp(edges, np.arange(len(running)) * _STEP_SECONDS, running)
    return evidence
