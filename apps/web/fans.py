"""Opening a match to fans, following their work, and their own start page."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts import members
from apps.accounts.models import Role
from apps.annotations import labelling, sharing
from apps.annotations.coverage import known_time
from apps.annotations.leaderboard import leaderboard
from apps.annotations.marks import span_of
from apps.forms import valid
from apps.matches.models import Match
from apps.web.access import Request, analysed_match_for, team_for
from apps.web.members import ExpiryForm
from apps.web.replies import showing_errors
from apps.web.teams import remember_team

LEADERS_SHOWN = 20


class ViewersForm(forms.Form):
    viewers_wanted = forms.IntegerField(
        label="Fans for each stretch", min_value=1, max_value=labelling.MOST_VIEWERS_WANTED
    )


@require_safe
@never_cache
def fans_page(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    state = labelling.labelling_of(match)
    working = sharing.at_work(match).select_related("user", "stretch").order_by("stretch", "active_at")
    context: dict[str, Any] = {
        "team": match.team,
        "match": match,
        "labelling": state,
        "progress": sharing.progress_of(match),
        "known": known_time(match),
        "working": [(each.user, span_of(match, each)) for each in working],
        "invitations": match.team.invitations.usable().filter(match_id=match.id),
        "viewers_form": ViewersForm(initial={"viewers_wanted": state.viewers_wanted}),
        "expiry_form": ExpiryForm(),
    }
    return render(request, "fans/_progress.html" if request.htmx else "fans/page.html", context)


@require_POST
def open_match(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    with showing_errors(request):
        labelling.open_to_fans(match, **valid(ViewersForm(request.POST)))
        if "days" in request.POST:
            members.invite(match.team, Role.FAN, **valid(ExpiryForm(request.POST)), by=request.user, match_id=match.id)
    return redirect("fans", match.id)


@require_POST
def close_match(request: Request, match_id: UUID) -> HttpResponse:
    match = analysed_match_for(request, match_id, Role.ANALYST)
    labelling.close_to_fans(match)
    return redirect("fans", match.id)


@require_safe
@never_cache
def fan_home(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.FAN)
    remember_team(request, team)
    opened = Match.objects.for_user(request.user, Role.FAN).filter(team=team, labelling__is_open=True)
    matches = list(opened.select_related("labelling").prefetch_related("parts"))
    progress = zip(matches, sharing.progress_of_each(matches), strict=True)
    entries = enumerate(leaderboard(team), 1)
    context = {
        "team": team,
        "matches": sorted(progress, key=lambda each: each[1].percent == 100),
        "leaders": [(rank, each) for rank, each in entries if rank <= LEADERS_SHOWN or each.user_id == request.user.id],
        "can_edit": team.allows(request.user, Role.ANALYST),
    }
    return render(request, "fans/_home.html" if request.htmx else "fans/home.html", context)
