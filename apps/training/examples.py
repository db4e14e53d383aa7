"""Open the matches of a dataset for the engine."""

from collections.abc import Sequence
from functools import partial

from apps.matches.models import Part
from apps.matches.pools import listener
from apps.training.models import Dataset, DatasetMatch
from sadc_platform.engine.detectors.lessons import Example


def usable_members(dataset: Dataset) -> list[DatasetMatch]:
    """Leave out the matches that have been deleted, and those of teams that have stopped sharing."""
    members = dataset.members.exclude(match=None)
    usable = list(members.filter(match__team__sharing__isnull=False) if dataset.is_shared else members)
    wanted = {part for member in usable for part in member.part_ids}
    present = set(map(str, Part.objects.filter(id__in=wanted).values_list("id", flat=True)))
    return [member for member in usable if member.part_ids <= present]


def examples_of(members: Sequence[DatasetMatch]) -> dict[DatasetMatch, Example]:
    hear = listener({each: each.layout for each in members}, {each: each.pool for each in members})
    return {member: Example(partial(hear, member), member.truth) for member in members}
