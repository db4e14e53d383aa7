"""A match's files, their audio tracks, and its clock."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.detection.services import load_detection, suggested_periods
from apps.forms import valid
from apps.jobs.models import Status
from apps.matches import periods, services
from apps.matches.files import tracks_of
from apps.matches.models import Match, Part
from apps.matches.retiming import Retiming, layout_stamp
from apps.operations import arranging
from apps.web.access import Request, analysed_match_for, match_for
from apps.web.page_data import player_context
from apps.web.replies import showing_errors
from sadc_platform.engine.clock import HALF_MINUTES
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.times import parse_time
from sadc_platform.engine.spans import Span
from sadc_platform.engine.timeline import format_time

MOST_MATCHES_OFFERED = 200
_JOINED = "The files are now one match, open to fans only if all of them were. Check their order, which is a guess."
PERIOD_NAMES = ("First half", "Second half", "Extra time, first half", "Extra time, second half", "Shoot-out")


class HalfForm(forms.Form):
    half_minutes = forms.IntegerField(
        label="Minutes in a half", min_value=1, max_value=periods.HALF_LENGTHS_MINUTES[-1]
    )


class JoinForm(forms.Form):
    others: forms.ModelMultipleChoiceField[Match] = forms.ModelMultipleChoiceField(None, label="Matches to join")


class TrackForm(forms.Form):
    track = forms.IntegerField(min_value=0)


@require_safe
@never_cache
def footage_page(request: Request, match_id: UUID) -> HttpResponse:
    return _page(request, analysed_match_for(request, match_id, Role.ANALYST))


def _page(request: Request, match: Match, **typed: Any) -> HttpResponse:
    clock, whistles, asked = periods.clock_of(match), load_detection(match).whistles, HalfForm(request.GET)
    half_minutes = asked.cleaned_data["half_minutes"] if asked.is_valid() else clock.half_minutes or HALF_MINUTES
    shown = clock.periods
    if is_suggesting := asked.is_valid() or not clock.half_minutes:
        shown = suggested_periods(match, half_minutes=half_minutes)
    others = match.team.matches.filter(job__status=Status.DONE).exclude(id=match.id)
    context = player_context(match, whistles=whistles) | {
        "files": [(part, tracks_of(part)) for part in match.parts.all()],
        "others": others[:MOST_MATCHES_OFFERED],
        "period_rows": [(name, *_typed(shown, number, match)) for number, name in enumerate(PERIOD_NAMES)],
        "half_minutes": half_minutes,
        "is_suggesting": is_suggesting,
        "has_suggestion": is_suggesting and bool(shown),
        "layout": layout_stamp(match),
        "can_edit": True,
    }
    return render(request, "footage/page.html", context | typed)


def _typed(spans: list[Span], number: int, match: Match) -> tuple[str, str]:
    if number >= len(spans):
        return "", ""
    start, end = spans[number]
    return format_time(start), "" if end >= match.duration - 0.01 else format_time(end)


@require_POST
def set_clock(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    with showing_errors(request):
        if "clear" in request.POST:
            periods.clear_periods(match)
        else:
            Retiming(match, request.POST.get("layout", "")).check_unchanged()
            periods.set_periods(match, _periods_in(request.POST, match), **valid(HalfForm(request.POST)))
            messages.success(
                request, "The clock is set. What lies outside play stays out of moments, reels and datasets."
            )
        return redirect("footage", match.id)
    starts, ends = ([*request.POST.getlist(name), *[""] * len(PERIOD_NAMES)] for name in ("start", "end"))
    typed = {
        "period_rows": list(zip(PERIOD_NAMES, starts, ends, strict=False)),
        "is_suggesting": False,
        "has_suggestion": False,
    }
    return _page(request, match, half_minutes=request.POST.get("half_minutes", ""), **typed)


def _periods_in(typed: Any, match: Match) -> list[Span]:
    """A period with no end runs to the next kick-off, or to the end of the recording."""
    rows = [
        (name, start.strip(), end.strip())
        for name, start, end in zip(PERIOD_NAMES, typed.getlist("start"), typed.getlist("end"), strict=False)
    ]
    while rows and not any(rows[-1][1:]):
        rows.pop()
    if missing := next((name for name, start, _ in rows or [(PERIOD_NAMES[0], "", "")] if not start), None):
        raise BadInputError(f"{missing}: Give its kick-off.")
    starts = [parse_time(start) for _, start, _ in rows]
    ends = zip(rows, [*starts[1:], match.duration], strict=True)
    return list(zip(starts, [parse_time(end) if end else latest for (_, _, end), latest in ends], strict=True))


@require_POST
def join(request: Request, match_id: UUID) -> HttpResponse:
    """Answers the upload page in JSON, with 202 while it must wait for an analysis and ask again."""
    match, form = match_for(request, match_id, Role.ANALYST), JoinForm(request.POST)
    form.fields["others"].queryset = match.team.matches.all()  # type: ignore[attr-defined]
    is_script = request.headers.get("Accept") == "application/json"
    try:
        has_kept_clock = arranging.join_matches(match, list(valid(form)["others"]))
    except BadInputError as error:
        if is_script:
            return JsonResponse(
                {"error": str(error)}, status=202 if isinstance(error, arranging.NotReadyError) else 400
            )
        messages.error(request, str(error))
    else:
        messages.success(request, _JOINED)
        _say_if_clock_was_lost(request, has_kept_clock)
    return JsonResponse({}) if is_script else redirect("footage", match.id)


def _say_if_clock_was_lost(request: Request, has_kept_clock: bool) -> None:
    if not has_kept_clock:
        messages.warning(request, "The periods no longer fit the files, so the match clock was cleared. Set it again.")


def _part_for(request: Request, part_id: UUID) -> Part:
    return get_object_or_404(Part.objects.for_user(request.user, Role.ANALYST).select_related("match"), id=part_id)


@require_POST
def move_part(request: Request, part_id: UUID) -> HttpResponse:
    part = _part_for(request, part_id)
    order = [each.id for each in part.match.parts.all()]
    place = min(max(order.index(part.id) + (1 if "later" in request.POST else -1), 0), len(order) - 1)
    order.insert(place, order.pop(order.index(part.id)))
    with showing_errors(request):
        _say_if_clock_was_lost(request, arranging.reorder_parts(part.match, order))
    return redirect("footage", part.match_id)


@require_POST
def separate_part(request: Request, part_id: UUID) -> HttpResponse:
    part = _part_for(request, part_id)
    with showing_errors(request):
        new, has_kept_clock = arranging.separate_part(part)
        messages.success(request, f"“{new.title}” is now a match of its own, with its marks and events.")
        _say_if_clock_was_lost(request, has_kept_clock)
    return redirect("footage", part.match_id)


@require_POST
def choose_track(request: Request, part_id: UUID) -> HttpResponse:
    part = _part_for(request, part_id)
    with showing_errors(request):
        services.choose_track(part, valid(TrackForm(request.POST))["track"])
    return redirect("footage", part.match_id)
