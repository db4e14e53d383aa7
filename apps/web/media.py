"""A match's picture and sound. None of it has a public path."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from apps.matches.files import features_of
from apps.matches.models import Part, PartQuerySet
from apps.web.access import Request, playable_matches
from apps.web.streaming import stream_file
from sadc_platform.engine.features import tiles


def _playable_parts(request: Request) -> PartQuerySet:
    return Part.objects.filter(match__in=playable_matches(request))


@require_safe
def playback(request: Request, part_id: UUID) -> HttpResponseBase:
    part = get_object_or_404(_playable_parts(request).exclude(playback=""), id=part_id)
    return stream_file(request, part.playback.name, part.playback_type)


@require_safe
def thumbnail(request: Request, match_id: UUID) -> HttpResponseBase:
    match = get_object_or_404(playable_matches(request).exclude(thumbnail=""), id=match_id)
    return stream_file(request, match.thumbnail.name, "image/jpeg")


@require_safe
@cache_control(private=True, max_age=300)
def tile(request: Request, part_id: UUID, level: int, index: int) -> HttpResponse:
    part = get_object_or_404(_playable_parts(request).filter(duration__gt=0), id=part_id)
    if level > tiles.COARSEST_LEVEL:
        raise Http404
    columns = tiles.tile(features_of(part).frames, level, index)
    return HttpResponse(columns.tobytes(), content_type="application/octet-stream")
