"""One match: its page, its details and its deletion."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.models import Role
from apps.detection.services import load_detection
from apps.matches.models import Match, Part
from apps.matches.services import DetailsForm, update_details
from apps.operations.deletion import delete_match
from apps.web.access import Request, match_for
from apps.web.reels import ReelForm, reel_list_context
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.detectors.ranking import WEAKEST_SCORE
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS
from sadc_platform.engine.features.tiles import COARSEST_LEVEL, TILE_COLUMNS


@require_safe
@gzip_page
@cache_control(private=True, no_cache=True)
def match_page(request: Request, match_id: UUID) -> HttpResponse:
    match = match_for(request, match_id, Role.VIEWER)
    part = match.parts.all()[0]
    context = reel_list_context(request, match) | {
        "team": match.team,
        "part": part,
        "can_delete": match.team.allows(request.user, Role.ADMIN),
    }
    if not match.job.is_done:
        return render(request, "matches/waiting.html", context)
    context |= {"analysis": _for_script(match, part), "reel_form": ReelForm.for_match(match)}
    return render(request, "matches/match.html", context)


def _for_script(match: Match, part: Part) -> dict[str, Any]:
    detection = load_detection(match)
    return {
        "duration": detection.duration,
        "scores": [round(score, 3) for score in detection.scores.tolist()],
        "moments": [asdict(moment) for moment in detection.moments],
        "whistles": detection.whistles,
        "defaultScore": DEFAULT_MIN_SCORE,
        "weakestScore": WEAKEST_SCORE,
        "tiles": {
            "url": reverse("tile", args=[part.id, 0, 0]).removesuffix("0/0"),
            "frameRate": FRAME_RATE,
            "bands": MEL_BANDS,
            "columns": TILE_COLUMNS,
            "coarsestLevel": COARSEST_LEVEL,
        },
    }


@require_http_methods(["GET", "HEAD", "POST"])
def edit_match(request: Request, match_id: UUID) -> HttpResponse:
    match = match_for(request, match_id, Role.ANALYST)
    form = DetailsForm(request.POST if request.method == "POST" else None, instance=match)
    if form.is_valid():
        update_details(match, form.cleaned_data)
        return redirect(match)
    return render(request, "matches/edit.html", {"team": match.team, "match": match, "form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def remove_match(request: Request, match_id: UUID) -> HttpResponse:
    match = match_for(request, match_id, Role.ADMIN)
    if request.method != "POST":
        return render(request, "matches/delete.html", {"team": match.team, "match": match})
    delete_match(match)
    messages.success(request, f"Deleted “{match.title}”.")
    return redirect(match.team)
