"""Which model a team uses, and which models all teams may choose from."""

from django.db import transaction

from apps.accounts.models import Team
from apps.detection.models import Activation, TrainedModel
from apps.jobs.models import Job
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn


def active_model(team: Team) -> TrainedModel | None:
    """Return None while the team uses the built-in detector."""
    latest = team.activations.select_related("model").first()
    return latest.model if latest else None


def active_detector(team: Team) -> str:
    return model.detector if (model := active_model(team)) else excitement.NAME


def check_usable(model: TrainedModel, team: Team) -> None:
    if not TrainedModel.objects.usable_by(team).filter(id=model.id).exists():
        raise BadInputError("A team can use only its own models, and shared ones once they are offered to all teams.")


@transaction.atomic
def activate(team: Team, model: TrainedModel | None) -> None:
    take_turn(team.id)
    if model:
        # The lock makes a withdrawal wait for this, and then undo it.
        TrainedModel.objects.filter(id=model.id).select_for_update(no_key=True).exists()
        check_usable(model, team)
    if model != active_model(team):
        Activation.objects.create(team=team, model=model)


def way_back(team: Team) -> list[TrainedModel | None]:
    """Return the model that was active before this one, in a list that is empty if there was none."""
    earlier = [*(row.model for row in team.activations.select_related("model")[:20]), None]
    return [model for model in earlier if model != earlier[0]][:1]


@transaction.atomic
def set_offered(model: TrainedModel, is_offered: bool) -> None:
    """Offer a model to all teams, or withdraw it, which returns each team that uses it to the one it had before."""
    if not model.is_shared:
        raise BadInputError("Only a model that was trained on shared matches can be offered to other teams.")
    model.is_offered = is_offered
    model.save(update_fields=["is_offered"])
    if not is_offered:
        model.activations.all().delete()
        Job.objects.filter(inference__model=model).delete()
