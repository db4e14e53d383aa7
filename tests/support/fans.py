"""Simulated fans, marking real event times. This tests the vote, and says nothing about real fans."""

import json
from collections import Counter

import numpy as np

from sadc_platform.engine.consensus.clustering import cluster_ballots
from sadc_platform.engine.consensus.inputs import Ballot, Voter
from sadc_platform.engine.consensus.vote import reach_consensus

SOCCERNET_KINDS = {
    "Goal": "Goal",
    "Shots on target": "Goal attempt",
    "Shots off target": "Goal attempt",
    "Penalty": "Penalty",
    "Direct free-kick": "Free kick",
    "Corner": "Corner",
    "Yellow card": "Yellow card",
    "Red card": "Red card",
}
KINDS = sorted(set(SOCCERNET_KINDS.values()))
DURATION = 6200


def real_events(samples):
    """Yield each match's (kind, time) pairs."""
    for path in sorted(samples.glob("labels/soccernet/*/Labels-v2.json")):
        rows = [row for row in json.loads(path.read_text())["annotations"] if row["label"] in SOCCERNET_KINDS]
        yield [
            (SOCCERNET_KINDS[row["label"]], int(row["position"]) / 1000 + 3100 * (int(row["gameTime"][0]) - 1))
            for row in rows
        ]


def ballot(voter, kind, time, **options):
    return Ballot(f"{voter} {kind} {time}", voter, kind, time, time - 5, time + 5, **options)


def simulate(events, seed, *, honest=4, stray_marks=0):
    """Honest fans miss 20% of events and are off by a normal error of 3 s. One more fan clicks at random, as often."""
    random = np.random.default_rng(seed)

    def at_random(voter, count):
        return [ballot(voter, str(random.choice(KINDS)), random.uniform(0, DURATION)) for _ in range(count)]

    ballots = at_random("clicker", len(events))
    for fan in map(str, range(honest)):
        ballots += [ballot(fan, kind, time + random.normal(0, 3)) for kind, time in events if random.random() > 0.2]
        ballots += at_random(fan, stray_marks)
    return ballots, [Voter(name, ((0, DURATION),)) for name in ("clicker", *map(str, range(honest)))]


def agreed(ballots, voters, **options):
    consensus = reach_consensus(ballots, voters, duration=DURATION, markable_kinds=KINDS, **options)
    return [(candidate.kind, candidate.time) for candidate in consensus.candidates if candidate.is_agreed]


def majority(ballots, voters):
    """The same clusters, with one vote each."""
    clusters = cluster_ballots(ballots, trusted=())
    return [(cluster.kind, cluster.time) for cluster in clusters if 2 * len(cluster.by_voter) > len(voters)]


def count_hits(found, events):
    """Pair each found event with at most one true one of its kind within 5 s."""
    hits, unused = 0, sorted(events)
    for kind, time in sorted(found):
        if pair := next((event for event in unused if event[0] == kind and abs(event[1] - time) <= 5), None):
            unused.remove(pair)
            hits += 1
    return hits


def f1_scores(samples, seeds=range(10), **options):
    """Return the F1 of the consensus and of a majority vote, pooled over matches and seeds."""
    hits, sizes = Counter(), Counter()
    for number, events in enumerate(real_events(samples)):
        for seed in seeds:
            simulation = simulate(events, [seed, number], **options)
            for method in (agreed, majority):
                found = method(*simulation)
                hits[method] += count_hits(found, events)
                sizes[method] += len(found) + len(events)
    return tuple(2 * hits[method] / sizes[method] for method in (agreed, majority))
