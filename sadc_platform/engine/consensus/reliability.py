"""Estimate, each from the other, which clusters are real and how reliable each voter is.

A voter marks a real event with some probability, and makes false marks at some rate. Someone who was not watching
says nothing either way.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray
from sadc_platform.engine.consensus.clustering import REACH_SECONDS
from sadc_platform.engine.consensus.inputs import Tally, Voter

# The record that each voter starts with, which their own soon outweighs.
NEWCOMER = Tally(hits=4, misses=1, false_marks=1, seconds=900)
TRUSTED = Tally(hits=38, misses=2, false_marks=1, seconds=5400)

# Without a floor, a careful fan's lone marks would come to confirm themselves.
FEWEST_FALSE_MARKS_PER_SECOND = 1 / 1800
FEWEST_EVENTS_PER_SECOND = 1 / 300

# An event that an analyst settled counts this many times in a voter's weight.
CHECK_WEIGHT = 3
ROUNDS = 12


@dataclass(frozen=True)
class Evidence:
    marked: BoolArray  # (clusters, voters)
    watched: BoolArray  # (clusters, voters)
    known: FloatArray  # (clusters,) 1 or 0 where an analyst settled it, else NaN
    is_markable: BoolArray  # (clusters,) of a kind that fans are offered
    checked_seconds: FloatArray  # (voters,)
    watched_seconds: float
    kind_count: int


@dataclass(frozen=True)
class Estimate:
    probability: FloatArray  # (clusters,) by the vote alone
    weight: FloatArray  # (voters,)
    tallies: list[Tally]


class _Sparse:
    """Sums over the true cells of a (clusters, voters) table. Each cluster has few, however many voters there are."""

    def __init__(self, table: BoolArray) -> None:
        self._shape, (self._clusters, self._voters) = table.shape, np.nonzero(table)

    def by_voter(self, of_clusters: FloatArray) -> np.ndarray:
        return np.bincount(self._voters, of_clusters[self._clusters], self._shape[1])

    def by_cluster(self, of_voters: FloatArray) -> np.ndarray:
        return np.bincount(self._clusters, of_voters[self._voters], self._shape[0])


def estimate(evidence: Evidence, voters: Sequence[Voter]) -> Estimate:
    marked, silent = _Sparse(evidence.marked), _Sparse(evidence.watched & ~evidence.marked)
    is_known = ~np.isnan(evidence.known)
    # A lone watcher's marks say nothing about that watcher.
    is_checked = evidence.is_markable & (is_known | (evidence.watched.sum(axis=1) > 1))
    start = np.array(
        [np.add(astuple(TRUSTED if each.is_trusted else NEWCOMER), astuple(each.in_other_matches)) for each in voters]
    ).reshape(-1, 4)

    def record(probability: FloatArray, check_weight: float) -> FloatArray:
        real = np.where(is_known, evidence.known, probability)
        counts = is_checked * np.where(is_known, check_weight, 1)
        columns = [marked.by_voter(counts * real), silent.by_voter(counts * real), marked.by_voter(counts * (1 - real))]
        return np.column_stack([*columns, evidence.checked_seconds])

    probability = evidence.marked.sum(axis=1) / np.maximum(evidence.watched.sum(axis=1), 1)
    chance_seconds = 1.5 * REACH_SECONDS / evidence.kind_count
    for _ in range(ROUNDS):
        hits, misses, false_marks, seconds = (start + record(probability, CHECK_WEIGHT)).T
        hit_rate = (hits / (hits + misses)).clip(0.02, 0.97)
        by_chance = np.maximum(false_marks / seconds, FEWEST_FALSE_MARKS_PER_SECOND) * chance_seconds
        event_rate = (probability[evidence.is_markable].sum() + 5) / (evidence.watched_seconds + 600)
        weight = np.log(hit_rate / by_chance)
        prior = np.log(max(event_rate, FEWEST_EVENTS_PER_SECOND) * chance_seconds)
        log_odds = prior + marked.by_cluster(weight) + silent.by_cluster(np.log1p(-hit_rate))
        probability = 0.5 + 0.5 * np.tanh(log_odds / 2)
    tallies = [Tally(*row) for row in record((probability >= 0.5).astype(float), 1).tolist()]
    return Estimate(probability, weight, tallies)
