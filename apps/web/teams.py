from typing import Any

from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts import services
from apps.accounts.models import Role, Team
from apps.matches.room import quota_bytes, used_bytes
from apps.operations.demo import request_demo
from apps.web.access import Request, team_for
from apps.web.replies import showing_errors

_LAST_TEAM = "last_team"
_TEAMS_IN_A_SITE_ADMINS_MENU = 30


class TeamForm(forms.Form):
    name = forms.CharField(label="Team or club", max_length=100)


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Give every page what its header and the account pages show."""
    site = {"sends_email": settings.SENDS_EMAIL, "may_sign_up": services.may_sign_up}
    user = getattr(request, "user", None)
    if not (user and user.is_authenticated):
        return site
    teams = Team.objects.for_user(user, Role.FAN)
    if user.is_superuser:
        is_member = Exists(user.memberships.filter(team=OuterRef("id")))
        teams = teams.order_by(is_member.desc(), "name")[:_TEAMS_IN_A_SITE_ADMINS_MENU]
    return site | {"my_teams": teams, "may_create_team": lambda: services.may_create_team(user)}


def storage_context(team: Team) -> dict[str, Any]:
    return {"used_bytes": used_bytes(team), "quota_bytes": quota_bytes(team)}


def remember_team(request: Request, team: Team) -> None:
    if request.session.get(_LAST_TEAM) != team.slug:
        request.session[_LAST_TEAM] = team.slug


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "setup/waiting.html") if services.needs_setup() else redirect(settings.LOGIN_URL)
    teams = Team.objects.for_user(request.user, Role.FAN)
    if team := teams.filter(slug=request.session.get(_LAST_TEAM)).first() or teams.first():
        return redirect(team)
    return render(request, "teams/none.html")


@require_http_methods(["GET", "HEAD", "POST"])
def new_team(request: Request) -> HttpResponse:
    if not services.may_create_team(request.user):
        raise Http404
    form = TeamForm(request.POST or None)
    if form.is_valid():
        if not request.user.is_superuser and (too_many := ratelimit.consume_or_429(request, action="new_team")):
            return too_many  # type: ignore[no-any-return]
        with showing_errors(request):
            return redirect(services.create_team(form.cleaned_data["name"], admin=request.user))
    return render(request, "teams/new.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def team_settings(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    form = TeamForm(request.POST or None, initial={"name": team.name})
    if form.is_valid():
        services.rename_team(team, form.cleaned_data["name"])
        messages.success(request, "Saved.")
        return redirect("team_settings", slug)
    return render(request, "teams/settings.html", {"team": team, "form": form} | storage_context(team))


@require_POST
def demo(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    request_demo(team)
    return redirect(team)
