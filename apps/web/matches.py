"""One match: its page, its details and its deletion."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.models import Role
from apps.annotations.consensus import refresh_events
from apps.annotations.models import DESCRIPTIONS
from apps.detection.inference import open_inferences
from apps.detection.models import MODEL_PREFIX, TrainedModel
from apps.detection.services import detectors_of, load_detection, moments_in_play, usual_detector
from apps.highlights.editing import reels_showing
from apps.matches.models import Match
from apps.matches.services import DetailsForm, update_details
from apps.operations.deletion import delete_match
from apps.web.access import Request, match_for
from apps.web.page_data import occurrences, player_context
from apps.web.reels import ReelForm, reel_list_context
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import SHORT_RECORDING_SECONDS
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.detectors.ranking import WEAKEST_SCORE


@require_safe
@gzip_page
@cache_control(private=True, no_cache=True)
def match_page(request: Request, match_id: UUID) -> HttpResponse:
    match = match_for(request, match_id, Role.VIEWER)
    context = reel_list_context(request, match) | {
        "team": match.team,
        "parts": match.parts.all(),
        "can_delete": match.team.allows(request.user, Role.ADMIN),
    }
    if not match.job.is_done:
        return render(request, "matches/waiting.html", context)
    detectors = detectors_of(match)
    shown = request.GET["model"] if request.GET.get("model") in detectors else usual_detector(match)
    beside = [each for each in detectors if each in request.GET.getlist("beside") and each != shown]
    context |= player_context(
        match, **_analysis(match, shown), beside=[_curve(match, each, detectors[each]) for each in beside]
    )
    context |= {
        "reel_form": ReelForm.for_match(match, shown),
        "detectors": detectors,
        "shown": shown,
        "is_short_for_a_model": shown.startswith(MODEL_PREFIX) and match.duration < SHORT_RECORDING_SECONDS,
        "beside": beside,
        "unheard_models": [
            each for each in TrainedModel.objects.usable_by(match.team) if each.detector not in detectors
        ],
        "inferences": open_inferences(match.team, match),
    }
    return render(request, "matches/match.html", context)


def _scores(detection: Detection) -> list[float]:
    scores: list[float] = detection.scores.astype(float).round(3).tolist()
    return scores


def _curve(match: Match, detector: str, title: str) -> dict[str, Any]:
    detection = moments_in_play(match, load_detection(match, detector))
    return {"name": title, "scores": _scores(detection), "moments": list(map(asdict, detection.listed()))}


def _analysis(match: Match, detector: str) -> dict[str, Any]:
    detection = moments_in_play(match, load_detection(match, detector))
    refresh_events(match)
    return {
        "scores": _scores(detection),
        "moments": [asdict(moment) for moment in detection.moments],
        "whistles": detection.whistles,
        "defaultScore": DEFAULT_MIN_SCORE,
        "weakestScore": WEAKEST_SCORE,
        "events": occurrences(match, match.events.agreed(), *DESCRIPTIONS),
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
        return render(
            request, "matches/delete.html", {"team": match.team, "match": match, "reels": reels_showing(match)}
        )
    delete_match(match)
    messages.success(request, f"Deleted “{match.title}”.")
    return redirect(match.team)
