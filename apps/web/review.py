from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role
from apps.annotations.review import review_queue, save_answers
from apps.matches.retiming import match_now
from apps.web.access import Request, analysed_match_for, annotatable_match_for
from apps.web.page_data import player_context, stamped
from apps.web.replies import json_view


@require_safe
@never_cache
def review_page(request: Request, match_id: UUID) -> HttpResponse:
    match = annotatable_match_for(request, match_id)
    clips = [{"id": clip.id, "span": span} for clip, span in review_queue(match, request.user).items()]
    save_url = stamped(reverse("save_answers", args=[match.id]), match)
    context = player_context(match, user=request.user.id, saveUrl=save_url, clips=clips)
    return render(
        request, "annotate/review.html", context | {"can_edit": match.team.allows(request.user, Role.ANALYST)}
    )


@require_POST
@json_view
def answer(request: Request, sent: dict[str, Any], match_id: UUID) -> dict[str, Any]:
    """Works after the match is closed too: only someone who was shown a clip knows its id."""
    layout = request.GET.get("layout", "")
    match = analysed_match_for(request, match_now(match_id, layout), Role.FAN)
    return {"refused": save_answers(match, request.user, sent.get("answers"), layout=layout)}
