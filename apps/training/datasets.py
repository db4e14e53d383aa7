"""Freeze labelled matches into datasets, and keep each match on its side."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max

from apps.accounts.models import Team
from apps.detection.services import excitement_scores
from apps.jobs.models import Status
from apps.matches.models import Match
from apps.matches.pools import number_pools
from apps.training.downloads import remove_download
from apps.training.labelled import count_types, current_truths
from apps.training.models import Dataset, DatasetMatch, Download, Placement, Sharing, Side
from sadc_platform.engine import splits
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import seconds_in
from sadc_platform.engine.truth import Truth
from sadc_platform.locks import take_turn

_FROZEN = ("match_id", "side", "layout", "group", "pool", "labels")


def draft_members(team: Team, *, is_shared: bool = False) -> list[DatasetMatch]:
    """Return, unsaved, what a dataset would hold if it were made now. Until `freeze`, the labels are in outline."""
    matches = Match.objects.filter(team__sharing__isnull=False) if is_shared else Match.objects.filter(team=team)
    matches = matches.filter(job__status=Status.DONE, labelling__isnull=False).order_by("created_at", "id")
    started = list(matches.prefetch_related("parts"))
    truths = current_truths(started, in_outline=True)
    labelled = [match for match in started if truths[match.id].known(with_reviewed=True)]
    # The demo's matches say nothing about real sound, so they are used only while there is nothing else.
    labelled = [match for match in labelled if not match.is_generated] or labelled

    keys, scores = list(map(_sound_key, labelled)), excitement_scores(labelled)
    groups = splits.group_equal_sound(keys, [scores[match.id] for match in labelled])
    placed = dict(Placement.objects.filter(match__in=labelled, is_shared=is_shared).values_list("match_id", "side"))
    candidates = [
        splits.Candidate(truths[match.id], group, placed.get(match.id))
        for match, group in zip(labelled, groups, strict=True)
    ]
    pools, members = number_pools(labelled), []
    for match, key, group, side in zip(labelled, keys, groups, splits.assign_sides(candidates), strict=True):
        member = DatasetMatch(match=match, title=match.title, file_name=match.file_name[:255], side=side)
        member.layout, member.sound_key, member.group, member.pool = match.layout(), key, group, pools.get(match.id)
        member.truth = truths[match.id]
        member.keep_opening(scores[match.id])
        members.append(member)
    return members


def _sound_key(match: Match) -> str:
    return hashlib.sha256(repr([(part.content_hash, part.track) for part in match.parts.all()]).encode()).hexdigest()


def truths_by_side(members: Sequence[DatasetMatch]) -> dict[str, list[Truth]]:
    return {side: [member.truth for member in members if member.side == side] for side in Side.values}


def size_of(members: Sequence[DatasetMatch]) -> dict[str, Any]:
    return {
        "matches": len(members),
        "seconds": sum(seconds_in(each.truth.known(with_reviewed=each.side == Side.TRAIN)) for each in members),
        "key_moments": sum(len(each.truth.key_events) for each in members),
    }


def summarise(members: Sequence[DatasetMatch]) -> dict[str, Any]:
    """Return a draft's hours and class balance, by side and in all, and its events by type."""
    window_seconds = splits.usual_window_seconds(member.duration for member in members)
    sides: list[dict[str, Any]] = []
    for side, truths in truths_by_side(members).items():
        balance = splits.class_balance(truths, window_seconds, with_reviewed=side == Side.TRAIN)
        windows = {"event_windows": balance[True], "windows": balance.total()}
        sides.append({"title": Side(side).label} | size_of([each for each in members if each.side == side]) | windows)
    total = {name: sum(side[name] for side in sides) for name in sides[0] if name != "title"} | {"title": "All"}
    types = count_types([UUID(part) for member in members for part in member.part_ids])
    is_generated = any(member.match and member.match.is_generated for member in members)
    return {
        "is_generated": is_generated,
        "window_seconds": window_seconds,
        "sides": sides,
        "total": total,
        "types": types,
    }


def freeze(team: Team, members: Sequence[DatasetMatch], *, is_shared: bool = False) -> Dataset:
    """Store a draft, unless a dataset already holds just the same."""
    if not members:
        raise BadInputError("No match is labelled yet. Annotate one, or import a label file.")
    matches = {member.match: member for member in members if member.match}
    truths = current_truths(list(matches))
    for match, member in matches.items():
        member.freeze(truths[match.id])
    content = json.dumps([[getattr(member, name) for name in _FROZEN] for member in members], default=str)
    fingerprint, summary = hashlib.sha256(content.encode()).hexdigest(), summarise(members)
    with transaction.atomic():
        take_turn(team.id)
        if Match.objects.filter(id__in=[str(member.match_id) for member in members]).count() < len(members):
            raise BadInputError("A match was deleted just now. Try again.")
        # A match that only quick review has touched is on the training side for want of a choice, and may leave it.
        _place({each.match_id: each.side for each in members if each.truth.watched}, is_shared=is_shared, replace=False)
        datasets = Dataset.objects.filter(team=team, is_shared=is_shared)
        dataset: Dataset | None = datasets.filter(fingerprint=fingerprint).first()
        if dataset is None:
            number = datasets.aggregate(last=Max("number", default=0))["last"] + 1
            dataset = Dataset(team=team, is_shared=is_shared, number=number, fingerprint=fingerprint, summary=summary)
            dataset.save()
            for member in members:
                member.dataset = dataset
            DatasetMatch.objects.bulk_create(members)
    return dataset


def set_sides(team: Team, sides: Mapping[str, str], *, is_shared: bool = False) -> None:
    """Move matches, given by id. Any copy of a moved match goes with it. Datasets made before stay as they are."""
    if not set(sides.values()) <= set(Side.values):
        raise BadInputError(f"A match's side is one of {', '.join(Side.values)}.")
    members = draft_members(team, is_shared=is_shared)
    wanted = [(member, sides.get(str(member.match_id), member.side)) for member in members]
    moved = {member.group: side for member, side in wanted if side != member.side}
    kept = [member for member in members if member.truth.watched or member.group in moved]
    _place({each.match_id: moved.get(each.group, each.side) for each in kept}, is_shared=is_shared, replace=True)


def carry_side(sources: Sequence[Match], match: Match) -> None:
    """Give a match that is made of other matches' parts the side on which no test is spoiled."""
    for is_shared in (False, True):
        if sides := set(
            Placement.objects.filter(match__in=sources, is_shared=is_shared).values_list("side", flat=True)
        ):
            _place({match.id: splits.safest_side(sides)}, is_shared=is_shared, replace=True)


def _place(sides: Mapping[Any, str], *, is_shared: bool, replace: bool) -> None:
    rows = [Placement(match_id=match_id, is_shared=is_shared, side=side) for match_id, side in sides.items()]
    if replace:
        Placement.objects.bulk_create(
            rows, update_conflicts=True, update_fields=["side"], unique_fields=["match", "is_shared"]
        )
    else:
        Placement.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def set_sharing(team: Team, is_sharing: bool) -> None:
    take_turn(team.id)
    if is_sharing:
        Sharing.objects.get_or_create(team=team)
        return
    Sharing.objects.filter(team=team).delete()
    for download in Download.objects.filter(dataset__is_shared=True, dataset__members__match__team=team).distinct():
        remove_download(download)


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    take_turn(dataset.team_id)
    if dataset.runs.exists() or dataset.reports.exists():
        raise BadInputError("Models or reports were made from this dataset. Delete them first.")
    for download in Download.objects.filter(dataset=dataset):
        remove_download(download)
    dataset.delete()
