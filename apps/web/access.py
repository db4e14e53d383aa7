"""Who is asking. What they may see is decided by each model's `for_user`."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, resolve_url
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from apps.accounts.models import Role, Team, User
from apps.matches.models import Match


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
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)


def team_for(request: Request, slug: str, role: Role) -> Team:
    return get_object_or_404(Team.objects.for_user(request.user, role), slug=slug)


def match_for(request: Request, match_id: object, role: Role) -> Match:
    matches = Match.objects.for_user(request.user, role).select_related("team", "job").prefetch_related("parts")
    return get_object_or_404(matches, id=match_id)
