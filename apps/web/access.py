"""Who is asking. What they may see is decided by each model's `for_user`."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, resolve_url
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from apps.accounts.models import Role, Team, User
from apps.annotations.labelling import matches_to_annotate
from apps.jobs.models import Status
from apps.matches.models import Match, MatchQuerySet


class Request(HttpRequest):
    """A request that has passed the middleware, so that someone is signed in."""

    user: User
    htmx: HtmxDetails


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Closes every view that is not marked as open, and keeps the sign-in page out of replies meant for scripts."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "Tus-Resumable" in request.headers:
            message = f"You are signed out. Sign in at {resolve_url(settings.LOGIN_URL)}, then continue the upload."
            return HttpResponse(message, status=401, content_type="text/plain")
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "You are signed out."}, status=401)
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)


def require_site_admin(request: Request) -> None:
    if not request.user.is_superuser:
        raise Http404


def team_for(request: Request, slug: str, role: Role) -> Team:
    return get_object_or_404(Team.objects.for_user(request.user, role), slug=slug)


def _one(matches: MatchQuerySet, match_id: object) -> Match:
    return get_object_or_404(matches.select_related("team", "job").prefetch_related("parts"), id=match_id)


def match_for(request: Request, match_id: object, role: Role) -> Match:
    return _one(Match.objects.for_user(request.user, role), match_id)


def analysed_match_for(request: Request, match_id: object, role: Role) -> Match:
    return _one(Match.objects.for_user(request.user, role).filter(job__status=Status.DONE), match_id)


def annotatable_match_for(request: Request, match_id: object) -> Match:
    return _one(matches_to_annotate(request.user).filter(job__status=Status.DONE), match_id)


def playable_matches(request: Request) -> MatchQuerySet:
    """Viewers can play every match of their team, and fans those that are open to them."""
    return matches_to_annotate(request.user, or_role=Role.VIEWER)
