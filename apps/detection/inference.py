"""Ask for a model to be run over matches, and keep what it heard."""

from django.db import transaction
from django.db.models import Q, QuerySet

from apps.accounts.models import Team
from apps.detection.activation import active_model, check_usable
from apps.detection.models import Inference, Prediction, TrainedModel
from apps.detection.services import save_detection
from apps.jobs.models import STOPPED, UNFINISHED, Job, JobKind, Queue, Status
from apps.jobs.services import enqueue
from apps.matches.models import Match, MatchQuerySet
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.locks import take_turn

INFER = JobKind("infer", Queue.INFERENCE, time_limit_seconds=2 * 3600)
# Kept out of the way of new uploads.
INFER_ALL = JobKind("infer-all", Queue.TRAINING, time_limit_seconds=7 * 24 * 3600)


@transaction.atomic
def request_inference(model: TrainedModel, team: Team, match: Match | None = None) -> Job:
    """Run a model over one match, or over each of the team's that it has not heard."""
    take_turn(team.id)
    check_usable(model, team)
    same = Job.objects.filter(team=team, inference__model=model, inference__match=match)
    if under_way := same.unfinished().first():
        return under_way
    same.filter(status__in=STOPPED).delete()
    job = enqueue(INFER if match else INFER_ALL, team, match.id if match else team.id)
    Inference.objects.create(job=job, model=model, match=match)
    return job


def run_active_model(match: Match) -> None:
    if model := active_model(match.team):
        request_inference(model, match.team, match)


def unheard_matches(model: TrainedModel, team: Team) -> MatchQuerySet:
    heard = Prediction.objects.filter(detector=model.detector, part__match__team=team).values("part__match")
    return Match.objects.filter(team=team, job__status=Status.DONE).exclude(id__in=heard)


def record_inference(model: TrainedModel, match: Match, detection: Detection) -> None:
    """Keep a detection, unless the match has been deleted or rearranged while it was being heard."""
    now = unheard_matches(model, match.team).filter(id=match.id).first()
    if now and now.layout() == match.layout():
        save_detection(match, detection, detector=model.detector, title=model.name)


def open_inferences(team: Team, match: Match | None = None) -> QuerySet[Inference]:
    """Return the requests that are under way or have failed, for one match or for all."""
    is_open = Q(job__status__in=[*UNFINISHED, Status.FAILED])
    return Inference.objects.filter(is_open, job__team=team, match=match).select_related("job", "model")
