"""From everyone's marks to agreed events. `docs/consensus.md` gives the reasoning."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sadc_platform.engine.arrays import BoolArray
from sadc_platform.engine.consensus.agreement import marking_alpha
from sadc_platform.engine.consensus.clustering import REACH_SECONDS, Cluster, between, cluster_ballots
from sadc_platform.engine.consensus.inputs import Ballot, Ruling, Tally, Voter
from sadc_platform.engine.consensus.reliability import Evidence, estimate
from sadc_platform.engine.consensus.rulings import fits, match_rulings
from sadc_platform.engine.spans import Span

# Between these probabilities the vote is close enough for an analyst to look.
CLOSE_VOTE = (0.05, 0.9)


class Candidate(NamedTuple):
    kind: str
    time: float
    start: float
    end: float
    ballots: tuple[Ballot, ...]  # the most reliable voter's first
    watchers: int
    probability: float
    is_agreed: bool
    is_disputed: bool
    ruling: Ruling | None


@dataclass(frozen=True)
class Consensus:
    candidates: list[Candidate]
    tallies: dict[str, Tally]
    alpha: float | None
    alpha_by_kind: dict[str, float | None]


def reach_consensus(
    ballots: Iterable[Ballot],
    voters: Sequence[Voter],
    *,
    duration: float,
    markable_kinds: Collection[str],
    rulings: Sequence[Ruling] = (),
    verified: Sequence[Span] = (),
) -> Consensus:
    """Every ballot's voter must be among `voters`. Fans are judged on `markable_kinds` only."""
    column = {voter.id: number for number, voter in enumerate(voters)}
    trusted = {voter.id for voter in voters if voter.is_trusted}
    clusters = cluster_ballots(ballots, trusted=trusted)
    ruled = match_rulings(clusters, rulings)
    # An event that an analyst added and nobody marked is one that every watcher missed.
    found = {ruling.id for place, ruling in ruled.items() if fits(ruling, clusters[place])}
    unmarked = [ruling for ruling in rulings if ruling.is_accepted and ruling.id not in found]
    rows = [*clusters, *(Cluster(ruling.kind, ruling.time, {}) for ruling in unmarked)]

    seconds = max(round(duration), 1)
    watching = np.array([_by_second(voter.watched, seconds) for voter in voters], bool).reshape(-1, seconds)
    is_verified = _by_second(verified, seconds)
    second = np.array([row.time for row in rows]).clip(0, seconds - 1).astype(int)
    marked = np.zeros((len(rows), len(voters)), bool)
    places = [place for place, row in enumerate(rows) for _ in row.by_voter]
    marked[places, [column[voter] for row in rows for voter in row.by_voter]] = True

    known = np.where(is_verified[second], 0.0, np.nan)
    known[marked[:, [column[voter] for voter in trusted]].any(axis=1)] = 1
    known[len(clusters) :] = 1
    for place, ruling in ruled.items():
        known[place] = ruling.is_accepted and fits(ruling, clusters[place])

    watchers_by_second = watching.sum(axis=0)
    evidence = Evidence(
        marked=marked,
        watched=watching[:, second].T | marked,
        known=known,
        is_markable=np.array([row.kind in markable_kinds for row in rows], bool),
        checked_seconds=(watching & (is_verified | (watchers_by_second > 1))).sum(axis=1).astype(float),
        watched_seconds=float(np.count_nonzero(watchers_by_second)),
        kind_count=max(len(markable_kinds), 1),
    )
    found_out = estimate(evidence, voters)
    weights = {voter: (voter in trusted, float(found_out.weight[number])) for voter, number in column.items()}
    markers, watchers = marked.sum(axis=1), evidence.watched.sum(axis=1)
    probability = found_out.probability.tolist()
    is_carried = np.where(np.isnan(known), found_out.probability >= 0.5, known == 1)
    rank = {
        voter: (voter in trusted, number if voter in trusted else weights[voter][1]) for voter, number in column.items()
    }
    outdone = _outdone_by_another_kind(clusters, probability, is_carried.tolist(), np.isnan(known).tolist())

    # Single values are far quicker to take from lists than from arrays.
    by_cluster = zip(
        clusters, *(each.tolist() for each in (is_carried, np.isnan(known), markers, watchers)), strict=False
    )
    candidates = []
    for place, (cluster, is_agreed, is_open, marked_by, watched_by) in enumerate(by_cluster):
        by_weight = tuple(sorted(cluster.by_voter.values(), key=lambda ballot: rank[ballot.voter], reverse=True))
        if is_open:
            is_agreed &= place not in outdone
            is_minority = is_agreed and 2 * marked_by <= watched_by
            is_close = CLOSE_VOTE[0] < probability[place] < CLOSE_VOTE[1]
            is_unanimous = is_agreed and marked_by == watched_by
            is_disputed = place in outdone or is_minority or (is_close and not is_unanimous)
        elif is_agreed:
            is_disputed = place in outdone and place not in ruled and cluster.kind in markable_kinds
        else:
            # The decision stands, but analysts are told when a colleague or several fans have since said otherwise.
            seen = ruled[place].ballot_ids if place in ruled else frozenset()
            since = [ballot.voter for ballot in by_weight if ballot.id not in seen]
            is_disputed = not trusted.isdisjoint(since) or (len(since) > 1 and probability[place] > CLOSE_VOTE[1])
        time, start, end = _placed(by_weight, weights)
        candidates.append(
            Candidate(
                kind=cluster.kind,
                time=time,
                start=start,
                end=end,
                ballots=by_weight,
                watchers=watched_by,
                probability=probability[place],
                is_agreed=is_agreed,
                is_disputed=bool(is_disputed),
                ruling=ruled.get(place),
            )
        )

    seconds_by_watchers = np.bincount(watchers_by_second, minlength=len(voters) + 1)
    kinds = np.array([row.kind if row.by_voter and row.kind in markable_kinds else "" for row in rows], str)
    used = sorted(set(kinds.tolist()) - {""})
    return Consensus(
        candidates=candidates,
        tallies=dict(zip(column, found_out.tallies, strict=True)),
        alpha=marking_alpha(markers[kinds != ""], watchers[kinds != ""], seconds_by_watchers * len(used)),
        alpha_by_kind={
            kind: marking_alpha(markers[kinds == kind], watchers[kinds == kind], seconds_by_watchers) for kind in used
        },
    )


def _by_second(spans: Iterable[Span], seconds: int) -> BoolArray:
    covered = np.zeros(seconds, bool)
    for start, end in spans:
        covered[max(round(start), 0) : round(end)] = True
    return covered


def _outdone_by_another_kind(
    clusters: Sequence[Cluster], probability: Sequence[float], is_carried: Sequence[bool], is_open: Sequence[bool]
) -> set[int]:
    """Different people giving one moment different types disagree. The same people giving it both do not."""

    def strength(place: int) -> tuple[bool, int, float, int]:
        return not is_open[place], len(clusters[place].by_voter), probability[place], place

    return {
        place
        for place, cluster in enumerate(clusters)
        if is_carried[place]
        for rival in between(clusters, cluster.time - REACH_SECONDS / 2, cluster.time + REACH_SECONDS / 2)
        if is_carried[rival]
        and clusters[rival].kind != cluster.kind
        and strength(rival) > strength(place)
        and clusters[rival].by_voter.keys().isdisjoint(cluster.by_voter)
    }


def _placed(by_weight: Sequence[Ballot], weights: dict[str, tuple[bool, float]]) -> tuple[float, float, float]:
    """Return the time, start and end: a trusted voter's own, or else the weighted mean of the exact marks."""
    if len(by_weight) == 1:
        return by_weight[0].time, by_weight[0].start, by_weight[0].end
    exact = [ballot for ballot in by_weight if not ballot.is_rough]
    if trusted := [ballot for ballot in (*exact, *by_weight) if weights[ballot.voter][0]]:
        best = trusted[0]
        if not (best.is_rough and exact):
            return best.time, best.start, best.end
        return min(max(_mean(exact, weights)[0], best.start), best.end), best.start, best.end
    return _mean(exact or by_weight, weights)


def _mean(ballots: Sequence[Ballot], weights: dict[str, tuple[bool, float]]) -> tuple[float, float, float]:
    total = time = start = end = 0.0
    for ballot in ballots:
        total += (share := max(weights[ballot.voter][1], 0.01))
        time, start, end = time + share * ballot.time, start + share * ballot.start, end + share * ballot.end
    return round(time / total, 3), round(start / total, 3), round(end / total, 3)
