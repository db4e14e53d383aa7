from typing import Any, Self
from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.highlights import services
from apps.highlights.models import Reel
from apps.matches.models import Match
from apps.web.access import Request, match_for
from apps.web.streaming import stream_file
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadInputError

_LENGTHS = [(30, "30 seconds"), (60, "1 minute"), *((60 * minutes, f"{minutes} minutes") for minutes in (2, 3, 5, 10))]


class ReelForm(forms.Form):
    length_seconds = forms.IntegerField(label="Length", widget=forms.Select(choices=_LENGTHS))
    min_score = forms.FloatField(min_value=0, max_value=1, initial=DEFAULT_MIN_SCORE, widget=forms.HiddenInput)
    detector = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def for_match(cls, match: Match, detector: str) -> Self:
        return cls(initial={"length_seconds": 180 if match.duration > 1200 else 60, "detector": detector})


def reel_list_context(request: Request, match: Match) -> dict[str, Any]:
    reels = list(match.reels.select_related("job").prefetch_related("clips"))
    return {
        "match": match,
        "reels": reels,
        "can_edit": match.team.allows(request.user, Role.ANALYST),
    }


def _reel_list(request: Request, match: Match, error: str = "") -> HttpResponse:
    if request.method == "POST" and not request.htmx and not error:
        return redirect(match)
    return render(request, "reels/_list.html", reel_list_context(request, match) | {"error": error})


@require_safe
def reel_list(request: Request, match_id: UUID) -> HttpResponse:
    return _reel_list(request, match_for(request, match_id, Role.VIEWER))


@require_POST
def make_reel(request: Request, match_id: UUID) -> HttpResponse:
    match, form = match_for(request, match_id, Role.ANALYST), ReelForm(request.POST)
    if not form.is_valid():
        return _reel_list(request, match, "Choose a length for the reel.")
    try:
        services.request_reel(match, requested_by=request.user, **form.cleaned_data)
    except BadInputError as error:
        return _reel_list(request, match, str(error))
    return _reel_list(request, match)


@require_POST
def delete_reel(request: Request, reel_id: UUID) -> HttpResponse:
    reel = get_object_or_404(Reel.objects.for_user(request.user, Role.ANALYST), id=reel_id)
    services.delete_reel(reel)
    return _reel_list(request, reel.match)


@require_safe
def reel_file(request: Request, reel_id: UUID) -> HttpResponseBase:
    reel = get_object_or_404(Reel.objects.for_user(request.user), id=reel_id)
    if not reel.file:
        raise Http404
    media_type, suffix = ("video/mp4", "mp4") if reel.has_picture else ("audio/mp4", "m4a")
    download_name = f"{reel.match.title} highlights.{suffix}" if "download" in request.GET else None
    return stream_file(request, reel.file.name, media_type, download_name=download_name)
