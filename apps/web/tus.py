"""The upload page's end of the tus protocol."""

from uuid import UUID

from django.http import HttpResponse
from django.views.decorators.http import require_http_methods

from apps.accounts.models import Role
from apps.matches import tus
from apps.matches.uploads import uploads_of
from apps.web.access import Request, team_for


@require_http_methods(["OPTIONS", "POST"])
def create(request: Request, slug: str) -> HttpResponse:
    return tus.create(request, request.user, lambda _: team_for(request, slug, Role.ANALYST), upload_route="tus_upload")


@require_http_methods(["OPTIONS", "HEAD", "PATCH", "DELETE"])
def transfer(request: Request, upload_id: UUID) -> HttpResponse:
    return tus.transfer(request, uploads_of(request.user), upload_id, match_route="match")
