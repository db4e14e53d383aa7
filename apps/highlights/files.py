"""A reel's files as replies, once a view has decided that they may be seen."""

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from apps.highlights.clips import clips_of
from apps.highlights.models import Reel, Render
from apps.highlights.plans import cut_list
from apps.matches.streaming import send_bytes, stream_file
from sadc_platform.engine.timelines.catalogue import TIMELINE_FORMATS, write_timeline


def send_render(request: HttpRequest, render: Render | None, *, as_download: bool = False) -> HttpResponseBase:
    if render is None or not render.file:
        raise Http404
    media_type, suffix = ("video/mp4", "mp4") if render.has_picture else ("audio/mp4", "m4a")
    name = render.plan["clips"][0]["chapter"].replace(":", ".") if render.is_single_clip else render.reel.title
    return stream_file(
        request,
        render.file.name,
        media_type,
        download_name=f"{name}.{suffix}" if as_download or "download" in request.GET else None,
    )


def send_timeline(reel: Reel, key: str) -> HttpResponse:
    content, form = write_timeline(key, cut_list(reel, clips_of(reel))), TIMELINE_FORMATS[key]
    return send_bytes(content, f"{form.media_type}; charset=utf-8", reel.title + form.suffix)
