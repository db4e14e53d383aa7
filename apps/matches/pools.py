"""Short recordings have no background of their own, so they share one with those that were added with them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from apps.matches.files import hear
from apps.matches.models import Match
from sadc_platform.engine.detectors.hearing import SHORT_RECORDING_SECONDS, Hearing, hear_together

ADDED_TOGETHER_WITHIN = timedelta(minutes=10)

_Key = TypeVar("_Key")


def number_pools(matches: Sequence[Match]) -> dict[UUID, int]:
    """Number each team's batches of short matches, given oldest first. Batches that are too short are joined."""
    by_team = defaultdict[UUID, list[list[Match]]](list)
    for match in matches:
        if match.duration < SHORT_RECORDING_SECONDS:
            batches = by_team[match.team_id]
            if not batches or match.created_at - batches[-1][-1].created_at > ADDED_TOGETHER_WITHIN:
                batches.append([])
            batches[-1].append(match)
    pools = []
    for batches in by_team.values():
        whole = [batch for batch in batches if sum(match.duration for match in batch) >= SHORT_RECORDING_SECONDS]
        pools += [*whole, [match for batch in batches if batch not in whole for match in batch]]
    return {match.id: number for number, pool in enumerate(pools) for match in pool}


def listener(layouts: Mapping[_Key, Any], pools: Mapping[_Key, int | None]) -> Callable[[_Key], Hearing]:
    """Return a function that hears a match, with its pool if it has one. Each pool is read once."""

    @cache
    def pooled(pool: int) -> dict[_Key, Hearing]:
        keys = [key for key in layouts if pools.get(key) == pool]
        return dict(zip(keys, hear_together([hear(layouts[key]) for key in keys]), strict=True))

    return lambda key: hear(layouts[key]) if (pool := pools.get(key)) is None else pooled(pool)[key]
