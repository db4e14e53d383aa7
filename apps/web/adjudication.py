"""Each person's marks beside the agreed events, and the analyst's last word."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role, User
from apps.annotations import adjudication
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import Viewing, known_time, viewings
from apps.annotations.labelling import labelling_of
from apps.annotations.models import DESCRIPTIONS, Labelling, Stretch
from apps.annotations.occurrences import live_marks
from apps.annotations.sharing import progress_of
from apps.detection.services import detectors_of, load_detection
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.matches.retiming import Retiming
from apps.web.access import Request, analysed_match_for
from apps.web.page_data import occurrences, player_context, stamped
from apps.web.replies import json_view
from sadc_platform.engine.errors import BadInputError

DECISIONS_SHOWN = 200


def _state(match: Match) -> dict[str, Any]:
    refresh_events(match)
    labelling = labelling_of(match)
    progress = progress_of(match)
    return {
        "revision": labelling.agreed_revision,
        "events": occurrences(
            match, match.events.all(), *DESCRIPTIONS, "status", "is_disputed", "watchers", "mark_ids"
        ),
        "people": _people(match),
        "viewersWanted": progress.viewers_wanted,
        "stretches": [
            {
                "id": each.stretch.id,
                "span": each.span,
                "viewers": len(each.viewers),
                "isVerified": each.stretch.is_verified,
            }
            for each in progress.stretches
        ],
        "report": _report(match, labelling),
    }


def _people(match: Match) -> list[dict[str, Any]]:
    marks = defaultdict[str | None, list[object]](list)
    for mark in occurrences(match, live_marks(match), "user_id"):
        marks[mark.pop("user_id")].append(mark)
    everyone = dict.fromkeys(marks, Viewing()) | viewings(match)
    names = {str(user.id): str(user) for user in User.objects.filter(id__in=[each for each in everyone if each])}
    people = [
        {
            "name": names[who] if who else "Imported",
            "isTrusted": viewing.is_trusted,
            "seen": viewing.seen,
            "marks": marks[who],
        }
        for who, viewing in sorted(everyone.items(), key=lambda each: each[0] or "")
    ]
    return sorted(people, key=lambda person: (not person["isTrusted"], person["name"]))


def _report(match: Match, labelling: Labelling) -> str:
    types = [each for each in event_types(match.team) if str(each.id) in labelling.alpha_by_type]
    context = {
        "alpha": labelling.alpha,
        "alphas": [(each, labelling.alpha_by_type[str(each.id)]) for each in types],
        "known": known_time(match),
        "decisions": match.decisions.select_related("user")[:DECISIONS_SHOWN],
    }
    return render_to_string("adjudicate/_report.html", context)


def _predictions(match: Match) -> list[dict[str, Any]]:
    return [
        {
            "name": title,
            "moments": [
                {"time": moment.time, "start": moment.start, "end": moment.end}
                for moment in load_detection(match, detector).listed()
            ],
        }
        for detector, title in detectors_of(match).items()
    ]


@require_safe
@gzip_page
@never_cache
def adjudication_page(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    urls = {
        "stateUrl": reverse("adjudication_state", args=[match.id]),
        "decideUrl": stamped(reverse("decide", args=[match.id]), match),
    }
    context = player_context(match, state=_state(match), predictions=_predictions(match), **urls)
    return render(request, "adjudicate/page.html", context)


@require_safe
@gzip_page
@never_cache
def adjudication_state(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    if request.GET.get("revision") == str(labelling_of(match).revision):
        return HttpResponse(status=204)
    return JsonResponse(_state(match))


@require_POST
@gzip_page
@json_view
def decide(request: Request, sent: dict[str, Any], match_id: UUID) -> dict[str, Any]:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    Retiming(match, request.GET.get("layout", "")).check_unchanged()
    try:
        subject = UUID(str(sent.get("id")))
    except ValueError as error:
        raise BadInputError("id: Give the id of an event or a stretch.") from error
    match sent.get("action"):
        case "accept":
            adjudication.accept(match, subject, sent, by=request.user)
        case "reject":
            adjudication.reject(match, subject, by=request.user)
        case "reopen":
            adjudication.reopen(match, subject, by=request.user)
        case "verify" | "unverify" as action:
            stretch = get_object_or_404(Stretch.objects.filter(part__match=match), id=subject)
            adjudication.set_verified(match, stretch, action == "verify", by=request.user)
        case _:
            raise BadInputError("action: Choose accept, reject, reopen, verify or unverify.")
    return _state(match)
