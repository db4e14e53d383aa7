"""Label files out."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from apps.accounts.models import Role
from apps.annotations import exporting
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.detection.services import detectors_of
from apps.forms import valid
from apps.matches.periods import kick_offs
from apps.web.access import Request, analysed_match_for, team_for
from apps.web.replies import showing_errors
from sadc_platform.engine.formats.times import parse_kick_offs
from sadc_platform.engine.timeline import format_time


class TeamExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=list(exporting.TEAM_FORMATS.items()),
        initial="csv",
    )


class MatchExportForm(forms.Form):
    format = forms.ChoiceField(choices=list(exporting.MATCH_FORMATS.items()), initial="csv")
    kick_offs = forms.CharField(
        label="Kick-off times",
        required=False,
        help_text="For SoccerNet, which counts from each half's start: 0:00, 48:30",
    )


@require_safe
def match_files(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    refresh_events(match)
    context = {
        "team": match.team,
        "match": match,
        "form": MatchExportForm(initial={"kick_offs": ", ".join(map(format_time, kick_offs(match)))}),
        "detectors": detectors_of(match),
        "known": known_time(match),
        "event_count": match.events.agreed().count(),
    }
    return render(request, "labels/match_files.html", context)


@require_safe
def export_match(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    with showing_errors(request):
        values, detector = valid(MatchExportForm(request.GET)), request.GET.get("detector", "")
        detector = detector if detector in detectors_of(match) else ""
        return exporting.send_match_labels(match, values["format"], detector, parse_kick_offs(values["kick_offs"]))
    return redirect("match_files", match.id)


@require_safe
def export_team(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    with showing_errors(request):
        chosen = valid(TeamExportForm(request.GET))["format"]
        return exporting.send_labels(exporting.team_labels(team, chosen), f"{team.name} labels", chosen)
    return redirect("label_files", team.slug)
