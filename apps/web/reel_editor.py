"""One reel: the editor for analysts, and the finished file for viewers."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.annotations.occurrences import cleaned
from apps.forms import valid
from apps.highlights import editing, rendering, sharing
from apps.highlights.choosing import clip_for_each, find_candidates
from apps.highlights.clips import MatchClip, clips_of
from apps.highlights.models import Reel, Render, ShareLink
from apps.highlights.plans import plan_of, why_not_copied
from apps.matches.cutting import match_keyframes
from apps.matches.models import Match
from apps.matches.periods import clock_of
from apps.matches.retiming import layout_stamp
from apps.web.access import Request, analysed_match_for
from apps.web.page_data import playable
from apps.web.reel_choice import ChoiceForm
from apps.web.reels import reel_for
from apps.web.replies import json_view
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.plan import TITLE_CARD_SECONDS
from sadc_platform.engine.timelines.catalogue import TIMELINE_FORMATS

MOST_OFFERED = 200


class ShareForm(forms.Form):
    days = forms.IntegerField(label="Days", required=False)


class ClipNumberForm(forms.Form):
    number = forms.IntegerField()


@require_safe
@gzip_page
@never_cache
def reel_page(request: Request, reel_id: UUID) -> HttpResponse:
    reel = reel_for(request, reel_id, Role.VIEWER)
    context = {"team": reel.team, "reel": reel, "formats": TIMELINE_FORMATS.values()}
    if not reel.team.allows(request.user, Role.ANALYST):
        return render(request, "reels/page.html", context)
    clips = clips_of(reel)
    page_data = {
        "reel": {name: getattr(reel, name) for name in ("version", *editing.SETTINGS)},
        **_clips_for_script(clips),
        "titleCardSeconds": TITLE_CARD_SECONDS,
        "urls": {name: reverse(name, args=[reel.id]) for name in ("save_reel", "offered_clips", "render_clip")},
    }
    choice = ChoiceForm(reel.team, {"match": reel.match_id or (clips[0].match.id if clips else "")})
    return render(
        request, "reels/editor.html", context | {"page_data": page_data, "choice": choice, "edges": ("start", "end")}
    )


def _clips_for_script(clips: Sequence[MatchClip]) -> dict[str, Any]:
    fields = ("start", "end", "time", "label", "caption", "focus")
    return {
        "clips": [{"match": clip.match.id} | {name: getattr(clip, name) for name in fields} for clip in clips],
        "matches": {str(match.id): _match_for_script(match) for match in {clip.match for clip in clips}},
    }


def _match_for_script(match: Match) -> dict[str, Any]:
    about = {"title": match.title, "layout": layout_stamp(match), "minutes": clock_of(match).minutes()}
    return playable(match) | about | {"keyframesUrl": reverse("keyframes", args=[match.id])}


@require_safe
@gzip_page
@never_cache
def keyframes(request: Request, match_id: UUID) -> HttpResponse:
    return JsonResponse({"times": match_keyframes(analysed_match_for(request, match_id, Role.ANALYST))})


@require_safe
@gzip_page
@never_cache
def offered_clips(request: Request, reel_id: UUID) -> HttpResponse:
    team = reel_for(request, reel_id, Role.ANALYST).team
    try:
        wanted = ChoiceForm(team, request.GET).wanted()
        found = find_candidates(team, wanted)
    except BadInputError as error:
        return JsonResponse({"error": str(error)}, status=400)
    offered = _clips_for_script(clip_for_each(found[:MOST_OFFERED]))
    offered["matches"] |= {str(match.id): _match_for_script(match) for match in filter(None, [wanted.match])}
    return JsonResponse(offered | {"count": len(found)})


@require_POST
@json_view
def save_reel(request: Request, sent: dict[str, Any], reel_id: UUID) -> dict[str, Any]:
    editing.save_reel(reel := reel_for(request, reel_id, Role.ANALYST), sent)
    return {"version": reel.version}


def _output(request: Request, reel: Reel, error: str = "") -> HttpResponse:
    plan, reason = plan_of(reel, clips_of(reel)), None
    try:
        rendering.check_plan(plan)
        reason = why_not_copied(plan)
    except BadInputError as obstacle:
        error = error or str(obstacle)
    finished, pending = reel.finished, reel.pending
    context = {
        "reel": reel,
        "finished": finished,
        "pending": pending,
        "is_current": bool((latest := pending or finished) and latest.plan == plan),
        "why_reencoded": reason,
        "error": error,
        "links": reel.links.usable(),
        "can_edit": True,
    }
    return render(request, "reels/_output.html", context)


@require_safe
@never_cache
def reel_output(request: Request, reel_id: UUID) -> HttpResponse:
    return _output(request, reel_for(request, reel_id, Role.ANALYST))


@require_POST
def render_reel(request: Request, reel_id: UUID) -> HttpResponse:
    reel = reel_for(request, reel_id, Role.ANALYST)
    try:
        rendering.request_render(reel)
    except BadInputError as error:
        return _output(request, reel, str(error))
    return _output(request, reel)


@require_POST
@json_view
def render_clip(request: Request, sent: dict[str, Any], reel_id: UUID) -> dict[str, Any]:
    reel = reel_for(request, reel_id, Role.ANALYST)
    row = rendering.request_render(reel, only_clip=cleaned(ClipNumberForm, sent)["number"])
    return {"statusUrl": reverse("render_status", args=[row.pk])}


@require_safe
@never_cache
def render_status(request: Request, render_id: UUID) -> HttpResponse:
    row = get_object_or_404(Render.objects.for_user(request.user).select_related("job"), pk=render_id)
    url = row.file and reverse("render_file", args=[row.pk], query={"download": ""})
    error = "" if row.job.is_unfinished or row.file else row.job.error or "Cancelled."
    return JsonResponse({"url": url or "", "percent": row.job.percent, "error": error})


@require_POST
def share_reel(request: Request, reel_id: UUID) -> HttpResponse:
    reel = reel_for(request, reel_id, Role.ANALYST)
    try:
        sharing.share(reel, by=request.user, **valid(ShareForm(request.POST)))
    except BadInputError as error:
        return _output(request, reel, str(error))
    return _output(request, reel)


@require_POST
def revoke_link(request: Request, link_id: UUID) -> HttpResponse:
    link = get_object_or_404(ShareLink.objects.for_user(request.user, Role.ANALYST), id=link_id)
    sharing.revoke(link)
    return _output(request, link.reel)
