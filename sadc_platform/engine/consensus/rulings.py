"""Find again, among fresh clusters, the ones that analysts have ruled on."""

from collections import Counter
from collections.abc import Sequence

from sadc_platform.engine.consensus.clustering import REACH_SECONDS, Cluster, between
from sadc_platform.engine.consensus.inputs import Ruling

# Without a shared mark, a rejection reaches only this far, so that it cannot swallow a real event beside it.
REJECTION_REACH_SECONDS = 2.0


def match_rulings(clusters: Sequence[Cluster], rulings: Sequence[Ruling]) -> dict[int, Ruling]:
    """Return each ruled cluster's place and its ruling.

    A ruling whose event was retyped or moved can hold two: the marks it was made about, and those that it now fits.
    """
    place_of = {ballot.id: place for place, cluster in enumerate(clusters) for ballot in cluster.by_voter.values()}
    ruled: dict[int, Ruling] = {}
    unfitted = []
    for ruling in sorted(rulings, key=lambda ruling: not ruling.is_accepted):
        shared = Counter(place_of[ballot] for ballot in sorted(ruling.ballot_ids) if ballot in place_of)
        place = next((place for place, _ in shared.most_common() if place not in ruled), None)
        if place is not None:
            ruled[place] = ruling
        if place is None or (ruling.is_accepted and not fits(ruling, clusters[place])):
            unfitted.append(ruling)
    for ruling in unfitted:
        reach = REACH_SECONDS if ruling.is_accepted else REJECTION_REACH_SECONDS
        near = [
            (abs(clusters[place].time - ruling.time), place)
            for place in between(clusters, ruling.time - reach, ruling.time + reach)
            if place not in ruled and clusters[place].kind == ruling.kind
        ]
        if near:
            ruled[min(near)[1]] = ruling
    return ruled


def fits(ruling: Ruling, cluster: Cluster) -> bool:
    return ruling.kind == cluster.kind and abs(ruling.time - cluster.time) <= 2 * REACH_SECONDS
