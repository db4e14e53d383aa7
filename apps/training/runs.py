"""Start training runs, record what they make, and delete it again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from django.db import transaction

from apps.accounts.models import Team
from apps.detection.models import Prediction, TrainedModel
from apps.jobs.models import Job, JobKind, Queue, WebhookEvent
from apps.jobs.services import enqueue
from apps.jobs.spare_files import discard_folder
from apps.jobs.webhooks import announce
from apps.training.datasets import draft_members, freeze, truths_by_side
from apps.training.examples import usable_members
from apps.training.models import Dataset, DatasetMatch, Run
from sadc_platform.engine.detectors.kinds import KINDS, Settings
from sadc_platform.engine.detectors.lessons import Epoch
from sadc_platform.engine.detectors.model_file import Model
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.splits import usual_window_seconds, what_to_label_next
from sadc_platform.locks import take_turn

TRAIN = JobKind("train", Queue.TRAINING, time_limit_seconds=7 * 24 * 3600)
LONGEST_NAME = 80


def settings_for(members: Sequence[DatasetMatch], chosen: Mapping[str, Any]) -> Settings:
    """Fill in whatever was not chosen, with a window that suits the recordings."""
    usual: dict[str, Any] = {"window_seconds": usual_window_seconds(member.duration for member in members)}
    return Settings(**usual | {name: value for name, value in chosen.items() if value not in (None, "")})


def obstacle(members: Sequence[DatasetMatch], settings: Settings) -> str:
    return what_to_label_next(truths_by_side(members), settings)


def start_runs(
    team: Team,
    kinds: Sequence[str],
    chosen: Mapping[str, Any],
    *,
    name: str = "",
    dataset: Dataset | None = None,
    is_shared: bool = False,
) -> list[Run]:
    """Train each kind on one dataset: the one given, or else the labels as they stand."""
    if len(name := " ".join("".join(filter(str.isprintable, name)).split())) > LONGEST_NAME:
        raise BadInputError(f"A model's name can have {LONGEST_NAME} characters at most.")
    members = usable_members(dataset) if dataset else draft_members(team, is_shared=is_shared)
    every_settings = [settings_for(members, {**chosen, "kind": kind}) for kind in kinds]
    for settings in every_settings:
        if cause := obstacle(members, settings):
            raise BadInputError(cause)
    dataset = dataset or freeze(team, members, is_shared=is_shared)
    with transaction.atomic():
        take_turn(team.id)
        return [_start(dataset, settings, name, is_one_of_several=len(kinds) > 1) for settings in every_settings]


def _start(dataset: Dataset, settings: Settings, name: str, *, is_one_of_several: bool) -> Run:
    same = dataset.runs.filter(chosen=asdict(settings), job__in=Job.objects.unfinished())
    under_way: Run | None = same.first()
    if under_way:
        return under_way
    kind = KINDS[settings.kind]
    if not name:
        taken = set(Run.objects.filter(dataset__team=dataset.team).values_list("name", flat=True))
        stem = f"Shared {kind}" if dataset.is_shared else kind
        name = next(each for number in count(1) if (each := f"{stem} #{number}") not in taken)
    elif is_one_of_several:
        name = f"{name} ({kind})"
    run = Run(dataset=dataset, name=name, chosen=asdict(settings))
    run.job = enqueue(TRAIN, dataset.team, run.id)
    run.save()
    return run


def record_history(run: Run, epochs: Sequence[Epoch]) -> None:
    run.history = list(map(asdict, epochs))
    run.save(update_fields=["history"])


def new_model(run: Run) -> TrainedModel:
    return TrainedModel(team=run.dataset.team, name=run.name, kind=run.settings.kind, is_shared=run.dataset.is_shared)


def record_model(run: Run, row: TrainedModel, model: Model) -> None:
    row.save()
    run.model, run.kept_epoch, run.labels = row, model.epoch, list(model.labels)
    run.save(update_fields=["model", "kept_epoch", "labels"])
    if not row.is_shared:
        announce(row.team, WebhookEvent.MODEL_TRAINED, model=row.id, run=run.id)


@transaction.atomic
def discard_run(run: Run) -> None:
    """Remove a run that has made no model, stopping it if need be."""
    take_turn(run.dataset.team_id)
    Job.objects.filter(run=run, run__model=None).delete()


@transaction.atomic
def delete_model(model: TrainedModel) -> None:
    """Delete a model with its reports and predictions. A team that uses it goes back to the one it had before."""
    take_turn(model.team_id)
    for relation in ("run__model", "report__model", "inference__model"):
        Job.objects.filter(**{relation: model}).delete()
    Prediction.objects.filter(detector=model.detector).delete()
    discard_folder(model.folder)
    model.delete()
