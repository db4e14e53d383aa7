"""Open the matches of a dataset for the engine."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

from apps.matches.files import hear
from apps.training.models import Dataset, DatasetMatch
from sadc_platform.engine.detectors.hearing import Hearing, hear_together
from sadc_platform.engine.detectors.lessons import Example


def usable_members(dataset: Dataset) -> list[DatasetMatch]:
    """Leave out the matches that have been deleted, and those of teams that have stopped sharing."""
    members = dataset.members.exclude(match=None)
    return list(members.filter(match__team__sharing__isnull=False) if dataset.is_shared else members)


def examples_of(members: Sequence[DatasetMatch]) -> dict[DatasetMatch, Example]:
    pools = defaultdict(list)
    for member in members:
        pools[member.pool].append(member)

    @cache
    def pooled(pool: int) -> dict[DatasetMatch, Hearing]:
        return dict(zip(pools[pool], hear_together([hear(member.layout) for member in pools[pool]]), strict=True))

    def opener(member: DatasetMatch) -> Callable[[], Hearing]:
        return partial(hear, member.layout) if member.pool is None else lambda: pooled(member.pool)[member]

    return {member: Example(opener(member), member.truth) for member in members}
