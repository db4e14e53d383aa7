"""A team's split, its frozen datasets, and whether it shares its matches."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.forms import valid
from apps.matches.streaming import stream_file
from apps.training import datasets, runs
from apps.training.downloads import request_download
from apps.training.models import Dataset, Download, Side
from apps.web.access import Request, team_for
from apps.web.replies import showing_errors
from apps.web.training import number_field
from sadc_platform.engine.detectors.kinds import RECIPES, WINDOW_SECONDS

PAGE_SIZE = 50


class DownloadForm(forms.Form):
    recipe = forms.ChoiceField(label="Pictures", choices=list(RECIPES.items()), initial="mfcc")
    window_seconds = number_field("Window (s)", WINDOW_SECONDS)


def _wants_shared(request: Request) -> bool:
    return request.user.is_superuser and "shared" in request.GET


def _dataset_for(request: Request, dataset_id: UUID) -> Dataset:
    dataset: Dataset = get_object_or_404(Dataset.objects.for_user(request.user, Role.ADMIN), id=dataset_id)
    return dataset


@require_safe
@never_cache
def dataset_list(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    members = datasets.draft_members(team, is_shared=_wants_shared(request))
    context = {
        "team": team,
        "shows_shared": _wants_shared(request),
        "page": Paginator(members, PAGE_SIZE).get_page(request.GET.get("page")),
        "summary": datasets.summarise(members),
        "obstacle": runs.obstacle(members, runs.settings_for(members, {})),
        "sides": Side.choices,
        "datasets": Dataset.objects.for_user(request.user).filter(team=team),
        "is_sharing": hasattr(team, "sharing"),
    }
    return render(request, "datasets/list.html", context)


@require_POST
def save_split(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        sent, is_shared = request.POST.dict().items(), _wants_shared(request)
        sides = {name.removeprefix("side-"): side for name, side in sent if name.startswith("side-")}
        datasets.set_sides(team, sides, is_shared=is_shared)
        if "freeze" in request.POST:
            members = datasets.draft_members(team, is_shared=is_shared)
            return redirect("dataset", datasets.freeze(team, members, is_shared=is_shared).id)
        messages.success(request, "The split is saved, and the next training will use it.")
    return redirect(reverse("datasets", args=[slug], query=request.GET))


@require_POST
def set_sharing(request: Request, slug: str) -> HttpResponse:
    datasets.set_sharing(team_for(request, slug, Role.ADMIN), "share" in request.POST)
    return redirect("datasets", slug)


@require_safe
@never_cache
def dataset_page(request: Request, dataset_id: UUID) -> HttpResponse:
    dataset = _dataset_for(request, dataset_id)
    context = {
        "team": dataset.team,
        "dataset": dataset,
        "summary": dataset.summary,
        "page": Paginator(dataset.members.all(), PAGE_SIZE).get_page(request.GET.get("page")),
        "download": Download.objects.filter(dataset=dataset).select_related("job").first(),
        "form": DownloadForm(initial={"window_seconds": dataset.summary["window_seconds"]}),
        "reports": dataset.reports.select_related("model"),
        "can_edit": True,
    }
    return render(request, "datasets/page.html", context)


@require_POST
def pack_dataset(request: Request, dataset_id: UUID) -> HttpResponse:
    dataset = _dataset_for(request, dataset_id)
    with showing_errors(request):
        request_download(
            dataset,
            runs.settings_for(list(dataset.members.only("layout", "dataset")), valid(DownloadForm(request.POST))),
        )
    return redirect("dataset", dataset.id)


@require_safe
def dataset_file(request: Request, dataset_id: UUID) -> HttpResponseBase:
    download = get_object_or_404(
        Download.objects.for_user(request.user, Role.ADMIN).exclude(file=""), dataset=dataset_id
    )
    return stream_file(request, download.file.name, "application/zip", download_name=f"{download.dataset.name}.zip")


@require_POST
def remove_dataset(request: Request, dataset_id: UUID) -> HttpResponse:
    dataset = _dataset_for(request, dataset_id)
    with showing_errors(request):
        datasets.delete_dataset(dataset)
    return redirect("datasets", dataset.team.slug)
