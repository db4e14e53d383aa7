"""Group the marks that are about the same event."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

import numpy as np

from sadc_platform.engine.consensus.inputs import Ballot

REACH_SECONDS = 8.0
DOUBLE_TAP_SECONDS = 1.5

# Far more than any crowd of fans, and keeps thousands of imported rows at one time from taking quadratic time.
_MOST_NEIGHBOURS = 400

_time = attrgetter("time")


@dataclass
class Cluster:
    kind: str
    time: float
    by_voter: dict[str, Ballot]


def cluster_ballots(ballots: Iterable[Ballot], *, trusted: Collection[str]) -> list[Cluster]:
    """Return clusters in time order. Each has one kind and at most one mark from each voter."""
    by_kind = defaultdict(list)
    for ballot in sorted(ballots, key=lambda ballot: (ballot.time, ballot.id)):
        by_kind[ballot.kind].append(ballot)
    clusters = []
    for of_kind in by_kind.values():
        of_kind = _without_repeated_answers(_without_double_taps(of_kind, trusted))
        exact = _gather([ballot for ballot in of_kind if not ballot.is_rough])
        clusters += exact + _gather([ballot for ballot in of_kind if ballot.is_rough and not _join(ballot, exact)])
    return sorted(clusters, key=lambda cluster: (cluster.time, cluster.kind))


def between(clusters: Sequence[Cluster], first: float, last: float) -> range:
    """Return the places of the clusters from one time to another."""
    return range(bisect_left(clusters, first, key=_time), bisect_right(clusters, last, key=_time))


def _without_double_taps(ballots: list[Ballot], trusted: Collection[str]) -> list[Ballot]:
    kept, latest = [], dict[str, float]()
    for ballot in ballots:
        if ballot.is_answer:
            kept.append(ballot)
        elif ballot.voter in trusted or ballot.time - latest.get(ballot.voter, -np.inf) > DOUBLE_TAP_SECONDS:
            kept.append(ballot)
            latest[ballot.voter] = ballot.time
    return kept


def _without_repeated_answers(ballots: list[Ballot]) -> list[Ballot]:
    marked = defaultdict(list)
    for ballot in ballots:
        if not ballot.is_answer:
            marked[ballot.voter].append(ballot.time)
    kept = []
    for ballot in ballots:
        own = marked[ballot.voter]
        if not ballot.is_answer:
            kept.append(ballot)
        elif bisect_left(own, ballot.time - REACH_SECONDS) == bisect_right(own, ballot.time + REACH_SECONDS):
            kept.append(ballot)
            insort(own, ballot.time)
    return kept


def _gather(ballots: list[Ballot]) -> list[Cluster]:
    """Start where marks are densest, and take each voter's nearest. Chaining neighbours would join separate events."""
    times = np.array([ballot.time for ballot in ballots])
    density = np.zeros(len(times))
    for reach in REACH_SECONDS * np.array([0.25, 0.5, 0.75]):
        density += np.searchsorted(times, times + reach, "right") - np.searchsorted(times, times - reach)
    in_order, is_taken = times.tolist(), [False] * len(ballots)

    def nearest_of_each(centre: float, seed: int) -> list[int]:
        first = bisect_left(in_order, centre - REACH_SECONDS, max(seed - _MOST_NEIGHBOURS, 0))
        end = min(bisect_right(in_order, centre + REACH_SECONDS, first), seed + _MOST_NEIGHBOURS)
        free = sorted(
            (place for place in range(first, end) if not is_taken[place]), key=lambda at: -abs(in_order[at] - centre)
        )
        return list({ballots[place].voter: place for place in (*free, seed)}.values())

    clusters = []
    for seed in np.argsort(-density, kind="stable").tolist():
        if not is_taken[seed]:
            places = nearest_of_each(in_order[seed], seed)
            if len(places) > 1:
                places = nearest_of_each(fmean(in_order[place] for place in places), seed)
            for place in places:
                is_taken[place] = True
            members = {ballots[place].voter: ballots[place] for place in sorted(places)}
            clusters.append(Cluster(ballots[seed].kind, fmean([in_order[place] for place in places]), members))
    return sorted(clusters, key=_time)


def _join(rough: Ballot, clusters: Sequence[Cluster]) -> bool:
    """Add a rough mark to the best-supported cluster in its range, if there is one."""
    places = between(clusters, min(rough.start, rough.time - REACH_SECONDS), max(rough.end, rough.time + REACH_SECONDS))
    free = [clusters[place] for place in places if rough.voter not in clusters[place].by_voter]
    if free:
        best = max(free, key=lambda cluster: (len(cluster.by_voter), -abs(cluster.time - rough.time)))
        best.by_voter[rough.voter] = rough
    return bool(free)
