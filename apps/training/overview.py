"""The models and reports that belong on one team's pages."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from apps.accounts.models import Team, User
from apps.detection.activation import active_model
from apps.detection.models import TrainedModel
from apps.jobs.models import Status
from apps.training.models import Report, Run
from sadc_platform.engine.detectors import excitement


@dataclass(frozen=True)
class Listed:
    # None is the built-in detector.
    model: TrainedModel | None
    is_active: bool
    latest_report: Report | None

    @property
    def name(self) -> str:
        return self.model.name if self.model else excitement.TITLE


def reports_for(user: User, team: Team) -> QuerySet[Report]:
    """Return the team's own reports, and those from the training of shared models that this person may see."""
    is_shown = Q(dataset__is_shared=True, model__in=TrainedModel.objects.for_user(user, team))
    reports = Report.objects.filter(Q(dataset__team=team, dataset__is_shared=False) | is_shown)
    visible: QuerySet[Report] = reports.select_related("dataset", "model", "job")
    return visible


def may_see_matches(user: User, report: Report) -> bool:
    """A model that is offered to all teams shows them only its figures over all matches."""
    return user.is_superuser or not report.dataset.is_shared


def list_models(user: User, team: Team) -> list[Listed]:
    done = reports_for(user, team).filter(job__status=Status.DONE).defer("timed")
    # Later rows win, so a test on the team's own matches is shown before one on other teams'.
    latest = {report.model_id: report for report in done.order_by("-dataset__is_shared", "created_at")}
    active, models = active_model(team), TrainedModel.objects.for_user(user, team).select_related("run__dataset")
    return [Listed(model, model == active, latest.get(model.id if model else None)) for model in (*models, None)]


def open_runs(user: User, team: Team) -> QuerySet[Run]:
    """Return the runs that are under way, or have stopped without a model."""
    runs: QuerySet[Run] = Run.objects.for_user(user).filter(dataset__team=team, model=None)
    return runs.select_related("job", "dataset")
