"""The models page, from which training is started and watched."""

import base64
from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role, Team, User
from apps.detection.activation import way_back
from apps.detection.inference import open_inferences, unheard_matches
from apps.forms import valid
from apps.training import datasets, overview, runs
from apps.training.models import Dataset, Run
from apps.web.access import Request, team_for
from apps.web.replies import showing_errors
from sadc_platform.engine.detectors.kinds import EPOCHS, KINDS, PAPER_KINDS, RECIPES, SEEDS, WINDOW_SECONDS, Settings
from sadc_platform.engine.reports import figures

_SHARED = "shared"


def number_field(label: str, allowed: range, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=allowed[0], max_value=allowed[-1], required=False, **options)


class TrainForm(forms.Form):
    kind = forms.ChoiceField(choices=list(KINDS.items()), required=False)
    source = forms.ChoiceField(label="Learn from", required=False)
    window_seconds = number_field("Window (s)", WINDOW_SECONDS)
    epochs = number_field("Epochs", EPOCHS, initial=Settings.epochs)
    recipe = forms.ChoiceField(label="Pictures, for the paper's models", choices=list(RECIPES.items()), required=False)
    seed = number_field("Seed", SEEDS, initial=Settings.seed)
    name = forms.CharField(label="Name (optional)", max_length=runs.LONGEST_NAME, required=False)

    def __init__(self, user: User, team: Team, data: Any = None) -> None:
        super().__init__(data)
        self.datasets = {
            str(each.id): each for each in Dataset.objects.for_user(user).filter(team=team).defer("summary")
        }
        choices = [("", "Our labels as they stand"), *([(_SHARED, "All shared matches")] if user.is_superuser else [])]
        choices += [(key, dataset.name) for key, dataset in self.datasets.items()]
        self.fields["source"] = forms.ChoiceField(label="Learn from", choices=choices, required=False)


@require_safe
@never_cache
def model_list(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.VIEWER)
    listed = overview.list_models(request.user, team)
    active = next(each for each in listed if each.is_active)
    context = {
        "team": team,
        "listed": listed,
        "active": active,
        "unheard": unheard_matches(active.model, team).count() if active.model else 0,
        "way_back": way_back(team),
        "runs": overview.open_runs(request.user, team),
        "inferences": open_inferences(team),
        "can_edit": team.allows(request.user, Role.ADMIN),
    }
    if request.htmx:
        return render(request, "models/_live.html", context)
    if context["can_edit"]:
        members, form = datasets.draft_members(team), TrainForm(request.user, team)
        usual = runs.settings_for(members, {})
        form.fields["window_seconds"].widget.attrs["placeholder"] = usual.window_seconds
        summary = {"total": datasets.size_of(members)}
        context |= {"form": form, "obstacle": runs.obstacle(members, usual), "summary": summary}
    return render(request, "models/page.html", context)


@require_POST
def train(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        form = TrainForm(request.user, team, request.POST)
        chosen = valid(form)
        kinds = list(PAPER_KINDS) if "paper" in request.POST else [chosen["kind"] or Settings.kind]
        source, name = chosen.pop("source"), chosen.pop("name")
        runs.start_runs(team, kinds, chosen, name=name, dataset=form.datasets.get(source), is_shared=source == _SHARED)
    return redirect("models", team.slug)


def learning_curve(run: Run, measure: str) -> bytes:
    planned = len(run.history) if run.model_id else run.settings.epochs
    return figures.learning_curve(run.epochs, measure, planned=planned, kept=run.kept_epoch)


@require_safe
@never_cache
def live_curves(request: Request, run_id: UUID) -> HttpResponse:
    try:
        run = get_object_or_404(Run.objects.for_user(request.user).select_related("job"), id=run_id)
    except Http404:
        if request.htmx:
            return HttpResponse()
        raise
    if request.GET.get("epochs", "0") == str(len(run.history)):
        return HttpResponse(status=204)
    # Pictures that arrive inside the reply replace the last ones without a flicker.
    curves = {name: base64.b64encode(learning_curve(run, name)).decode() for name in ("loss", "accuracy")}
    return render(request, "models/_curves.html", {"run": run, "curves": curves})


@require_POST
def discard_run(request: Request, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run.objects.for_user(request.user, Role.ADMIN), id=run_id)
    runs.discard_run(run)
    return redirect("models", run.dataset.team.slug)
