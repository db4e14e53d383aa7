"""The upload page."""

from uuid import UUID

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.matches import uploads
from apps.matches.models import DETAILS
from apps.matches.services import DetailsForm
from apps.web.access import Request, team_for
from apps.web.teams import storage_context
from sadc_platform.engine.errors import BadInputError


@require_safe
def upload_page(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    paused = list(uploads.uploads_of(request.user).unfinished().filter(team=team).order_by("touched_at"))
    context = {
        "team": team,
        "form": DetailsForm(),
        "paused_uploads": paused,
        "max_bytes": settings.MAX_FILE_BYTES,
        "max_hours": settings.MAX_MATCH_SECONDS / 3600,
    }
    return render(request, "uploads/page.html", context | storage_context(team))


@require_POST
def upload_details(request: Request, upload_id: UUID) -> HttpResponse:
    """Change the details that were sent, and leave the others."""
    upload = get_object_or_404(uploads.uploads_of(request.user), id=upload_id)
    try:
        uploads.set_details(upload, {name: request.POST[name] for name in DETAILS if name in request.POST})
    except BadInputError as error:
        return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
    return HttpResponse(status=204)
