"""A match's picture and sound. None of it has a public path."""

from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from apps.matches.files import features_of
from apps.matches.models import Match, Part, PartQuerySet
from apps.matches.streaming import stream_file
from apps.web.access import Request, playable_matches
from apps.web.page_data import sources
from sadc_platform.engine.features import tiles


def _playable_parts(request: Request) -> PartQuerySet:
    return Part.objects.filter(match__in=playable_matches(request))


def _analysed(request: Request, match_id: UUID) -> Match:
    return get_object_or_404(playable_matches(request).filter(duration__gt=0).prefetch_related("parts"), id=match_id)


def _part(request: Request, part_id: UUID) -> Part:
    """A player that began on another audio track must not be handed the middle of a different file."""
    part = get_object_or_404(_playable_parts(request), id=part_id)
    if request.GET.get("track", str(part.track)) != str(part.track):
        raise Http404
    return part


@require_safe
def playback(request: Request, part_id: UUID) -> HttpResponseBase:
    if not (part := _part(request, part_id)).playback:
        raise Http404
    return stream_file(request, part.playback.name, part.playback_type)


@require_safe
def sound(request: Request, part_id: UUID) -> HttpResponseBase:
    if not (part := _part(request, part_id)).sound_copy:
        raise Http404
    return stream_file(request, part.sound_copy.name, "audio/mp4")


@require_safe
@never_cache
def source_list(request: Request, match_id: UUID) -> HttpResponse:
    return JsonResponse({"parts": sources(_analysed(request, match_id))})


@require_safe
def thumbnail(request: Request, match_id: UUID) -> HttpResponseBase:
    match = get_object_or_404(playable_matches(request).exclude(thumbnail=""), id=match_id)
    return stream_file(request, match.thumbnail.name, "image/jpeg")


@require_safe
@cache_control(private=True, max_age=300)
def tile(request: Request, match_id: UUID, version: str, level: int, index: int) -> HttpResponse:
    match = _analysed(request, match_id)
    if level > tiles.COARSEST_LEVEL:
        raise Http404
    columns = tiles.tile(features_of(match.layout()).frames, level, index)
    return HttpResponse(columns.tobytes(), content_type="application/octet-stream")
