"""Deleting a team or an account, after a page that says what that means."""

from uuid import UUID

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts import standing
from apps.accounts.models import Role, Team, User
from apps.operations import deletion
from apps.web.access import Request, require_site_admin, team_for
from apps.web.account_forms import OwnPasswordForm
from apps.web.replies import showing_errors
from apps.web.teams import TeamForm
from sadc_platform.engine.errors import BadFieldError


@require_http_methods(["GET", "HEAD", "POST"])
def delete_team(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    form = TeamForm(request.POST if request.method == "POST" else None)
    form.fields["name"].label = "Type the team's name to confirm"
    if form.is_valid():
        try:
            deletion.delete_team(team, confirmed_name=form.cleaned_data["name"])
            messages.success(request, f"Deleted “{team.name}”.")
            return redirect("home")
        except BadFieldError as error:
            form.add_error(error.field, error.cause)
    return render(request, "teams/delete.html", {"team": team, "form": form, "losses": deletion.team_losses(team)})


@require_http_methods(["GET", "HEAD", "POST"])
def delete_own_account(request: Request) -> HttpResponse:
    return _delete_account(request, request.user)


@require_http_methods(["GET", "HEAD", "POST"])
def delete_user(request: Request, user_id: UUID) -> HttpResponse:
    require_site_admin(request)
    return _delete_account(request, get_object_or_404(User, id=user_id, is_deleted=False))


def _delete_account(request: Request, person: User) -> HttpResponse:
    is_own, is_posted = person == request.user, request.method == "POST"
    form = OwnPasswordForm(request.POST if is_posted else None, user=request.user if is_own else None)
    if is_posted and form.fields and (too_many := ratelimit.consume_or_429(request, action="reauthenticate")):
        return too_many  # type: ignore[no-any-return]
    if form.is_valid():
        with showing_errors(request):
            deletion.delete_account(person)
            if is_own:
                logout(request)
            messages.success(request, "The account is deleted.")
            return redirect("account_login" if is_own else "admin:accounts_user_changelist")
        return redirect(request.path)
    context = {
        "person": person,
        "is_own": is_own,
        "form": form,
        "is_only_site_admin": standing.is_only_site_admin(person),
        "teams_in_need": standing.teams_that_need(person),
        "lone_teams": [
            team
            for team in Team.objects.filter(memberships__user=person, memberships__role=Role.ADMIN)
            if team.memberships.count() == 1
        ],
    }
    return render(request, "members/delete.html", context)
