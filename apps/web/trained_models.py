"""What can be done with a model once it is trained."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role, Team
from apps.detection import activation
from apps.detection.inference import request_inference
from apps.detection.models import TrainedModel
from apps.forms import valid
from apps.matches.streaming import stream_file
from apps.training.reports import request_report
from apps.training.runs import delete_model
from apps.web.access import Request, analysed_match_for, team_for
from apps.web.replies import showing_errors
from apps.web.training import number_field
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.kinds import WINDOW_SECONDS
from sadc_platform.engine.detectors.model_file import SUFFIX


class ChoiceForm(forms.Form):
    # Left out for the built-in detector.
    model = forms.UUIDField(required=False)
    window_seconds = number_field("Window (s)", WINDOW_SECONDS)


def _model_for(request: Request, team: Team, model_id: object) -> TrainedModel:
    return get_object_or_404(TrainedModel.objects.for_user(request.user, team), id=model_id)


def _chosen(request: Request, team: Team) -> TrainedModel | None:
    model_id = valid(ChoiceForm(request.POST))["model"]
    return _model_for(request, team, model_id) if model_id else None


@require_POST
def activate(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        activation.activate(team, model := _chosen(request, team))
        messages.success(request, f"{model.name if model else excitement.TITLE} now finds the moments in new uploads.")
    return redirect("models", team.slug)


@require_POST
def test_model(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        window_seconds = valid(ChoiceForm(request.POST))["window_seconds"]
        return redirect("report", slug, request_report(team, _chosen(request, team), window_seconds=window_seconds).id)
    return redirect("models", team.slug)


@require_POST
def run_on_all(request: Request, slug: str, model_id: UUID) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        request_inference(_model_for(request, team, model_id), team)
    return redirect("models", team.slug)


@require_POST
def run_on_match(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    with showing_errors(request):
        if model := _chosen(request, match.team):
            request_inference(model, match.team, match)
    return redirect(match)


@require_safe
def model_file(request: Request, slug: str, model_id: UUID) -> HttpResponseBase:
    model = _model_for(request, team_for(request, slug, Role.ANALYST), model_id)
    name = model.name.replace("#", "") + SUFFIX
    return stream_file(request, model.file.name, "application/octet-stream", download_name=name)


@require_POST
def offer(request: Request, slug: str, model_id: UUID) -> HttpResponse:
    if not request.user.is_superuser:
        raise Http404
    model = _model_for(request, team_for(request, slug, Role.ADMIN), model_id)
    with showing_errors(request):
        activation.set_offered(model, "withdraw" not in request.POST)
        messages.success(request, f"{model.name} is {'now' if model.is_offered else 'no longer'} offered to all teams.")
    return redirect("models", slug)


@require_POST
def remove_model(request: Request, slug: str, model_id: UUID) -> HttpResponse:
    model = _model_for(request, team_for(request, slug, Role.ADMIN), model_id)
    if model.is_shared and not request.user.is_superuser:
        raise Http404
    delete_model(model)
    messages.success(request, f"Deleted {model.name}.")
    return redirect("models", slug)
