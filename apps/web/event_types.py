from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.models import Role, Team
from apps.matches.event_types import EventTypeForm, event_types, new_event_type, save_event_type
from apps.matches.models import EventType
from apps.web.access import Request, team_for


def _page(request: Request, team: Team, refused: EventType | None = None) -> HttpResponse:
    """Show a form for each type and one for a new type. A refused one keeps what was typed."""
    types = sorted(event_types(team), key=lambda each: each.is_retired)
    new = refused if refused and refused not in types else new_event_type(team)
    forms = [
        EventTypeForm(request.POST if each == refused else None, instance=each, auto_id=f"type-{number}-%s")
        for number, each in enumerate([*types, new])
    ]
    return render(request, "teams/event_types.html", {"team": team, "forms": forms})


def _save(request: Request, event_type: EventType) -> HttpResponse:
    if not save_event_type(EventTypeForm(request.POST, instance=event_type)):
        return _page(request, event_type.team, event_type)
    messages.success(request, f"Saved “{event_type.name}”.")
    return redirect("event_types", event_type.team.slug)


@require_http_methods(["GET", "HEAD", "POST"])
def event_type_list(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    return _save(request, new_event_type(team)) if request.method == "POST" else _page(request, team)


@require_POST
def edit_event_type(request: Request, type_id: UUID) -> HttpResponse:
    return _save(request, get_object_or_404(EventType.objects.for_user(request.user, Role.ANALYST), id=type_id))
