"""A shared reel. The link is the only credential, and it opens nothing else."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.highlights.files import send_render
from apps.highlights.sharing import reel_behind


@login_not_required
@require_safe
@never_cache
def watch(request: HttpRequest, token: str) -> HttpResponse:
    reel = reel_behind(token)
    response = render(request, "reels/watch.html", {"reel": reel, "token": token}, status=200 if reel else 404)
    response["X-Robots-Tag"] = "noindex"
    return response


@login_not_required
@require_safe
def watch_file(request: HttpRequest, token: str, render_id: UUID) -> HttpResponseBase:
    """The render is named, so that a player is never handed the middle of a newer one."""
    reel = reel_behind(token)
    if reel is None or (finished := reel.finished) is None or finished.pk != render_id:
        raise Http404
    return send_render(request, finished)
