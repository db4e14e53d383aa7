"""Ask for a report, and store one."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from apps.accounts.models import Team
from apps.detection.activation import check_usable
from apps.detection.models import TrainedModel
from apps.jobs.models import STOPPED, Job, JobKind, Queue
from apps.jobs.services import enqueue
from apps.training.datasets import draft_members, freeze
from apps.training.models import DatasetMatch, Report, ReportMatch, Side
from apps.training.runs import settings_for
from apps.training.stored_scores import pack_scores
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.reports.scoring import SUBJECT, MatchScores
from sadc_platform.engine.reports.sheet import Sheet
from sadc_platform.engine.splits import group_equal_sound, what_is_missing
from sadc_platform.locks import take_turn

REPORT = JobKind("report", Queue.TRAINING, time_limit_seconds=48 * 3600)


def seen_by(model: TrainedModel | None) -> list[DatasetMatch]:
    return list(model.run.dataset.members.exclude(side=Side.TEST).defer("labels")) if model else []


def members_to_test(
    members: Sequence[DatasetMatch], model: TrainedModel | None, window_seconds: int
) -> list[DatasetMatch]:
    """Return the matches that have watched windows, and of which the model has seen no copy."""
    seen = seen_by(model)
    both, seen_parts = [*members, *seen], {part for member in seen for part in member.part_ids}
    groups = group_equal_sound([each.sound_key for each in both], [each.opening_scores for each in both])
    spoiled = {group for each, group in zip(both, groups, strict=True) if each.part_ids & seen_parts}
    unseen = [member for member, group in zip(members, groups, strict=False) if group not in spoiled]
    if members and not unseen:
        raise BadInputError("This model has seen every labelled match. Label another to test it on.")
    if cause := what_is_missing([member.truth for member in unseen], window_seconds, "test"):
        raise BadInputError(cause)
    return [member for member in unseen if len(member.truth.windows(window_seconds).numbers)]


def request_report(team: Team, model: TrainedModel | None, *, window_seconds: int | None = None) -> Report:
    """Test a model, or the built-in detector, on the team's labels as they stand."""
    if model:
        check_usable(model, team)
    members = draft_members(team)
    usual = model.run.settings.window_seconds if model else None
    window_seconds = settings_for(members, {"window_seconds": window_seconds or usual}).window_seconds
    if members:
        members_to_test(members, model, window_seconds)
    wanted = {"dataset": freeze(team, members), "model": model, "window_seconds": window_seconds}
    with transaction.atomic():
        take_turn(team.id)
        same = Report.objects.filter(**wanted)
        report: Report | None = same.exclude(job__status__in=STOPPED).first()
        if report is None:
            Job.objects.filter(report__in=same).delete()
            report = Report(**wanted)
            report.job = enqueue(REPORT, team, report.id)
            report.save()
    return report


def fill_report(report: Report, matches: Sequence[MatchScores], timed: dict[str, Any]) -> None:
    """Work out the figures that lists show. This is kept apart from storing them, which holds the database."""
    result = Sheet([each.observed for each in matches], [each.scores for each in matches]).result(SUBJECT, "")
    sizes = {"matches": len(matches), "windows": result.confusion.windows}
    report.headline, report.timed = result.confusion.figures | sizes | {"auc": result.auc}, timed


def record_report(report: Report, members: Sequence[DatasetMatch], matches: Sequence[MatchScores]) -> None:
    report.save()
    ReportMatch.objects.bulk_create(
        ReportMatch(
            report=report,
            member=member,
            observed=each.observed,
            packed_scores=pack_scores(each.scores),
            timed=each.timed,
        )
        for member, each in zip(members, matches, strict=True)
    )


def delete_report(report: Report) -> None:
    if hasattr(report.job, "run"):
        raise BadInputError("This is the report from the model's training, and goes only with the model.")
    report.job.delete()
