"""A team's members and invitations."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts import members
from apps.accounts.models import Invitation, Membership, Role, Team
from apps.forms import valid
from apps.web.access import Request, team_for
from apps.web.replies import showing_errors

EXPIRIES = [(1, "1 day"), (7, "7 days"), (30, "30 days"), ("", "Until revoked")]


class ExpiryForm(forms.Form):
    days = forms.TypedChoiceField(
        label="The link lasts", choices=EXPIRIES, coerce=int, empty_value=None, required=False, initial=7
    )


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role, coerce=Role, initial=Role.ANALYST)


def _membership(request: Request, membership_id: UUID) -> Membership:
    return get_object_or_404(Membership.objects.for_user(request.user, Role.ADMIN), id=membership_id)


def _page(request: Request, team: Team, **extra: Any) -> HttpResponse:
    everyone = team.memberships.select_related("user")
    context = {
        "team": team,
        "memberships": sorted(everyone, key=lambda each: (Role.values.index(each.role), str(each.user).casefold())),
        "roles": Role.choices,
        "invitations": team.invitations.usable(),
        "role_form": RoleForm(),
        "expiry_form": ExpiryForm(),
    }
    return render(request, "members/page.html", context | extra)


def _back(request: Request, team: Team) -> HttpResponse:
    return redirect("members", team.slug) if team.allows(request.user, Role.ADMIN) else redirect("home")


@require_safe
def member_list(request: Request, slug: str) -> HttpResponse:
    return _page(request, team_for(request, slug, Role.ADMIN))


@require_POST
def invite(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ADMIN)
    with showing_errors(request):
        members.invite(team, **valid(RoleForm(request.POST)), **valid(ExpiryForm(request.POST)), by=request.user)
    return _back(request, team)


@require_POST
def revoke(request: Request, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.managed_by(request.user), id=invitation_id)
    members.revoke(invitation)
    messages.success(request, "That link no longer works. People who joined by it are still members.")
    if invitation.match_id and "from_match" in request.POST:
        return redirect("fans", invitation.match_id)
    return _back(request, invitation.team)


@require_POST
def change_role(request: Request, membership_id: UUID) -> HttpResponse:
    membership = _membership(request, membership_id)
    with showing_errors(request):
        role = valid(RoleForm(request.POST))["role"]
        members.change_role(membership, role)
        messages.success(request, f"{membership.user} now has the role {role}.")
    return _back(request, membership.team)


@require_POST
def remove(request: Request, membership_id: UUID) -> HttpResponse:
    membership = _membership(request, membership_id)
    with showing_errors(request):
        members.remove(membership)
        messages.success(request, f"{membership.user} was removed. Their marks stay.")
    return _back(request, membership.team)


@require_POST
@never_cache
def issue_sign_in_link(request: Request, membership_id: UUID) -> HttpResponse:
    membership = _membership(request, membership_id)
    with showing_errors(request):
        link = members.issue_sign_in_link(membership.user, by=request.user)
        return _page(request, membership.team, sign_in_link=link, sign_in_user=membership.user)
    return _back(request, membership.team)
