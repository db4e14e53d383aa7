"""Lists of reels, beginning one, and its files."""

from typing import Any, Self
from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.models import Role
from apps.forms import valid
from apps.highlights import editing
from apps.highlights.files import send_render, send_timeline
from apps.highlights.models import Reel, ReelQuerySet, Render
from apps.matches.models import Match
from apps.web.access import Request, match_for, team_for
from apps.web.reel_choice import LENGTHS, ChoiceForm, NewReelForm
from apps.web.replies import showing_errors
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadInputError

PAGE_SIZE = 25


class ReelForm(forms.Form):
    length_seconds = forms.IntegerField(label="Length", widget=forms.Select(choices=LENGTHS[:6]))
    min_score = forms.FloatField(min_value=0, max_value=1, initial=DEFAULT_MIN_SCORE, widget=forms.HiddenInput)
    detector = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def for_match(cls, match: Match, detector: str) -> Self:
        return cls(initial={"length_seconds": 180 if match.duration > 1200 else 60, "detector": detector})


def reel_for(request: Request, reel_id: UUID, role: Role) -> Reel:
    return get_object_or_404(Reel.objects.for_user(request.user, role).select_related("team"), id=reel_id)


def _listed(reels: ReelQuerySet) -> ReelQuerySet:
    return reels.prefetch_related("clips", "renders__job", "links")


def reel_list_context(request: Request, match: Match) -> dict[str, Any]:
    reels = list(_listed(Reel.objects.showing(match.id))[:PAGE_SIZE])
    return {"match": match, "reels": reels, "can_edit": match.team.allows(request.user, Role.ANALYST)}


def _match_reels(request: Request, match: Match, error: str = "") -> HttpResponse:
    if request.method == "POST" and not request.htmx and not error:
        return redirect(match)
    return render(request, "reels/_list.html", reel_list_context(request, match) | {"error": error})


@require_safe
def match_reels(request: Request, match_id: UUID) -> HttpResponse:
    return _match_reels(request, match_for(request, match_id, Role.VIEWER))


@require_POST
def make_reel(request: Request, match_id: UUID) -> HttpResponse:
    match, form = match_for(request, match_id, Role.ANALYST), ReelForm(request.POST)
    if not form.is_valid():
        return _match_reels(request, match, "Choose a length for the reel.")
    try:
        editing.quick_reel(match, by=request.user, **form.cleaned_data)
    except BadInputError as error:
        return _match_reels(request, match, str(error))
    return _match_reels(request, match)


@require_safe
@never_cache
def team_reels(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.VIEWER)
    reels = _listed(Reel.objects.for_user(request.user).filter(team=team))
    page = Paginator(reels, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"team": team, "page": page, "can_edit": team.allows(request.user, Role.ANALYST)}
    return render(request, "reels/team.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def new_reel(request: Request, slug: str) -> HttpResponse:
    team, is_sent = team_for(request, slug, Role.ANALYST), request.method == "POST"
    choice = ChoiceForm(team, request.POST if is_sent else request.GET)
    form = NewReelForm(request.POST if is_sent else None)
    with showing_errors(request):
        if is_sent:
            return redirect(editing.begin_reel(team, choice.wanted(), by=request.user, **valid(form)))
    return render(request, "reels/new.html", {"team": team, "choice": choice, "form": form})


@require_POST
def delete_reel(request: Request, reel_id: UUID) -> HttpResponse:
    reel = reel_for(request, reel_id, Role.ANALYST)
    editing.delete_reel(reel)
    if request.htmx:
        return HttpResponse(headers={"HX-Trigger": "job-done"}, status=204)
    return redirect("team_reels", reel.team.slug)


@require_safe
def reel_file(request: Request, reel_id: UUID) -> HttpResponseBase:
    return send_render(request, reel_for(request, reel_id, Role.VIEWER).finished)


@require_safe
def render_file(request: Request, render_id: UUID) -> HttpResponseBase:
    return send_render(request, get_object_or_404(Render.objects.for_user(request.user), pk=render_id))


@require_safe
def export_timeline(request: Request, reel_id: UUID, key: str) -> HttpResponse:
    reel = reel_for(request, reel_id, Role.VIEWER)
    with showing_errors(request):
        return send_timeline(reel, key)
    return redirect(reel)
