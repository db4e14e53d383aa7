"""Group the marks that are about the same event."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from sadc_platform.engine.consensus.inputs import Ballot

REACH_SECONDS = 8.0
DOUBLE_TAP_SECONDS = 1.5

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
        of_kind = _without_double_taps(of_kind, trusted)
        exact = _gather([ballot for ballot in of_kind if not ballot.is_rough])
        clusters += exact + _gather([ballot for ballot in of_kind if ballot.is_rough and not _join(ballot, exact)])
    return sorted(clusters, key=lambda cluster: (cluster.time, cluster.kind))


def between(clusters: Sequence[Cluster], first: float, last: float) -> range:
    """Return the places of the clusters from one time to another."""
    return range(bisect_left(clusters, first, key=_time), bisect_right(clusters, last, key=_time))


def _without_double_taps(ballots: list[Ballot], trusted: Collection[str]) -> list[Ballot]:
    kept, latest = [], dict[str, float]()
    for ballot in ballots:
        if ballot.voter in trusted or ballot.time - latest.get(ballot.voter, -np.inf) > DOUBLE_TAP_SECONDS:
            kept.append(ballot)
            latest[ballot.voter] = ballot.time
    return kept


def _gather(ballots: list[Ballot]) -> list[Cluster]:
    """Start where marks are densest, and take each voter's nearest. Chaining neighbours would join separate events."""
    times = np.array([ballot.time for ballot in ballots])
    density = np.zeros(len(times))
    for reach in REACH_SECONDS * np.array([0.25, 0.5, 0.75]):
        density += np.searchsorted(times, times + reach, "right") - np.searchsorted(times, times - reach)
    waiting: defaultdict[str, list[Ballot]] = defaultdict(list)
    for ballot in ballots:
        waiting[ballot.voter].append(ballot)

    clusters, taken = [], set[str]()
    for seed in (ballots[place] for place in np.argsort(-density, kind="stable")):
        if seed.id in taken:
            continue
        members = _nearest_of_each(waiting.values(), seed.time) | {seed.voter: seed}
        if len(members) > 1:
            members = _nearest_of_each(waiting.values(), _mean_time(members.values())) | {seed.voter: seed}
        for ballot in members.values():
            taken.add(ballot.id)
            own = waiting[ballot.voter]
            del own[own.index(ballot, bisect_left(own, ballot.time, key=_time))]
        clusters.append(Cluster(seed.kind, _mean_time(members.values()), members))
    return sorted(clusters, key=_time)


def _nearest_of_each(voters_ballots: Iterable[list[Ballot]], centre: float) -> dict[str, Ballot]:
    nearest = {}
    for own in voters_ballots:
        after = bisect_left(own, centre, key=_time)
        distance = REACH_SECONDS
        for ballot in own[max(after - 1, 0) : after + 1]:
            if abs(ballot.time - centre) <= distance:
                nearest[ballot.voter], distance = ballot, abs(ballot.time - centre)
    return nearest


def _mean_time(ballots: Collection[Ballot]) -> float:
    return sum(ballot.time for ballot in ballots) / len(ballots)


def _join(rough: Ballot, clusters: Sequence[Cluster]) -> bool:
    """Add a rough mark to the best-supported cluster in its range, if there is one."""
    places = between(clusters, min(rough.start, rough.time - REACH_SECONDS), max(rough.end, rough.time + REACH_SECONDS))
    free = [clusters[place] for place in places if rough.voter not in clusters[place].by_voter]
    if free:
        best = max(free, key=lambda cluster: (len(cluster.by_voter), -abs(cluster.time - rough.time)))
        best.by_voter[rough.voter] = rough
    return bool(free)
