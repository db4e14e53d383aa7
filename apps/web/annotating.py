"""The annotation screen: one stretch for a fan, or the whole match for an analyst."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role, User
from apps.annotations import sharing
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import viewing_of
from apps.annotations.labelling import labelling_of, matches_to_annotate
from apps.annotations.marks import save_work, span_of
from apps.annotations.models import DESCRIPTIONS, Assignment
from apps.annotations.occurrences import live_marks
from apps.detection.services import load_detection, usual_detector
from apps.matches.models import Match
from apps.matches.retiming import match_now
from apps.web.access import Request, analysed_match_for, annotatable_match_for
from apps.web.page_data import occurrences, player_context, stamped
from apps.web.replies import json_view, showing_errors
from sadc_platform.engine.spans import Span, within


def _own_assignment(request: Request, assignment_id: UUID) -> Assignment:
    theirs = Assignment.objects.for_user(request.user, Role.FAN).filter(user=request.user)
    return get_object_or_404(theirs.select_related("stretch__part__match__team"), id=assignment_id)


def _if_still_open(request: Request, assignment: Assignment) -> Match | None:
    matches = matches_to_annotate(request.user).select_related("team", "job").prefetch_related("parts")
    return matches.filter(id=assignment.stretch.part.match_id).first()


def _screen(request: Request, match: Match, span: Span, save_url: str, **for_script: Any) -> dict[str, Any]:
    labelling_of(match)
    own = occurrences(match, live_marks(match).filter(user=request.user), *DESCRIPTIONS, "version")
    return player_context(
        match,
        user=request.user.id,
        saveUrl=stamped(save_url, match),
        span=span,
        marks=[mark for mark in own if span[0] <= mark["time"] <= span[1]],
        watched=within(viewing_of(match, request.user).watched, *span),
        **for_script,
    )


@require_safe
@never_cache
def annotate_match(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    context = _screen(request, match, span_of(match, None), reverse("save_match_work", args=[match.id]))
    return render(request, "annotate/screen.html", context)


@require_safe
@never_cache
def stretch_page(request: Request, assignment_id: UUID) -> HttpResponse:
    assignment = _own_assignment(request, assignment_id)
    match = _if_still_open(request, assignment)
    if match is None:
        messages.info(request, "That match is no longer open to fans. Your marks were kept. Thank you!")
        return redirect("fan_home", assignment.stretch.part.match.team.slug)
    span, is_finished = span_of(match, assignment), assignment.state == Assignment.State.FINISHED
    revealed = _others_view(match, span) if is_finished else None
    url = reverse("save_stretch_work", args=[assignment.id])
    context = _screen(request, match, span, url, revealed=revealed, shareToWatch=sharing.SHARE_TO_WATCH)
    return render(
        request, "annotate/screen.html", context | {"assignment": assignment, "span": span, "revealed": revealed}
    )


def _others_view(match: Match, span: Span) -> dict[str, Any]:
    """What the others and the detector made of a stretch. Nothing here tells a verified stretch from any other."""
    refresh_events(match)
    agreed = occurrences(match, match.events.agreed(), "mark_ids")
    return {
        "events": [event for event in agreed if span[0] <= event["time"] <= span[1]],
        "moments": [
            {"time": moment.time, "start": moment.start, "end": moment.end}
            for moment in load_detection(match, usual_detector(match)).listed()
            if span[0] <= moment.time <= span[1]
        ],
    }


def go_to_next_stretch(request: HttpRequest, match: Match, user: User, *, offer_skipped: bool = True) -> HttpResponse:
    if assignment := sharing.next_assignment(match, user, offer_skipped=offer_skipped):
        return redirect("stretch", assignment.id)
    messages.success(request, f"Nothing in “{match.title}” needs you just now. Thank you!")
    return redirect("fan_home", match.team.slug)


@require_POST
def next_stretch(request: Request, match_id: UUID) -> HttpResponse:
    return go_to_next_stretch(request, annotatable_match_for(request, match_id), request.user)


@require_POST
def finish_stretch(request: Request, assignment_id: UUID) -> HttpResponse:
    assignment = _own_assignment(request, assignment_id)
    with showing_errors(request):
        sharing.finish(assignment.stretch.part.match, assignment)
    return redirect("stretch", assignment.id)


@require_POST
def skip_stretch(request: Request, assignment_id: UUID) -> HttpResponse:
    assignment = _own_assignment(request, assignment_id)
    sharing.skip(assignment)
    if match := _if_still_open(request, assignment):
        return go_to_next_stretch(request, match, request.user, offer_skipped=False)
    return redirect("stretch", assignment.id)


def _save(request: Request, sent: dict[str, Any], match: Match, assignment: Assignment | None) -> dict[str, Any]:
    work = {"marks": sent.get("marks", []), "watched": sent.get("watched", []), "layout": request.GET.get("layout", "")}
    return {"refused": {mark: str(cause) for mark, cause in save_work(match, request.user, assignment, **work).items()}}


@require_POST
@json_view
def save_match_work(request: Request, sent: dict[str, Any], match_id: UUID) -> dict[str, Any]:
    match = analysed_match_for(request, match_now(match_id, request.GET.get("layout", "")), Role.ANALYST)
    labelling_of(match)
    return _save(request, sent, match, None)


@require_POST
@json_view
def save_stretch_work(request: Request, sent: dict[str, Any], assignment_id: UUID) -> dict[str, Any]:
    """Works after the match is closed too, so that marks made offline are not lost."""
    assignment = _own_assignment(request, assignment_id)
    prefetch_related_objects([match := assignment.stretch.part.match], "parts")
    return _save(request, sent, match, assignment)
