from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts import services
from apps.accounts.models import Role, Team
from apps.operations.demo import request_demo
from apps.web.access import Request, team_for

_LAST_TEAM = "last_team"


class TeamForm(forms.Form):
    name = forms.CharField(label="Team or club", max_length=100)


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Give every page what its header and the account pages show."""
    user = getattr(request, "user", None)
    teams = Team.objects.for_user(user, Role.FAN) if user and user.is_authenticated else ()
    return {"my_teams": teams, "sends_email": settings.SENDS_EMAIL}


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
    if not request.user.is_superuser:
        raise Http404
    form = TeamForm(request.POST or None)
    if form.is_valid():
        return redirect(services.create_team(form.cleaned_data["name"], admin=request.user))
    return render(request, "teams/new.html", {"form": form})


@require_POST
def demo(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    request_demo(team)
    return redirect(team)
