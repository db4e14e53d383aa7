"""Label files in: choose one, preview it, import it."""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.models import Role
from apps.annotations.importing import services
from apps.annotations.importing.plan import BAD_ROWS_SHOWN, Plan
from apps.annotations.models import LabelImport
from apps.forms import valid
from apps.matches.event_types import event_types
from apps.matches.models import EventType, Match
from apps.web.access import Request, team_for
from apps.web.exports import TeamExportForm
from apps.web.replies import showing_errors
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.registry import FORMATS
from sadc_platform.engine.timeline import format_time

GROUPS_SHOWN = 40
# Each group has a list of all matches, so a team with very many is shown fewer groups.
FEWEST_GROUPS_SHOWN, MOST_OPTIONS = 5, 8000


class NearForm(forms.Form):
    match = forms.UUIDField(required=False)


def _import(request: Request, import_id: UUID) -> LabelImport:
    imports = LabelImport.objects.for_user(request.user, Role.ANALYST).select_related("team", "job")
    return get_object_or_404(imports, id=import_id)


@require_safe
def label_files(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    imports = team.label_imports.exclude(job=None).select_related("job", "created_by").defer("plan", "choices")[:200]
    return render(request, "labels/team_files.html", {"team": team, "imports": imports, "form": TeamExportForm()})


@require_POST
def start_import(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    with showing_errors(request):
        if not isinstance(file := request.FILES.get("file"), UploadedFile):
            raise BadInputError("Choose a label file.")
        matches = Match.objects.for_user(request.user, Role.ANALYST).filter(team=team)
        near = list(matches.filter(id=valid(NearForm(request.POST))["match"]))
        draft = services.draft_import(team, file, by=request.user, near=near)
        return redirect("import", draft.id)
    return redirect("label_files", team.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@gzip_page
@never_cache
def import_page(request: Request, import_id: UUID) -> HttpResponse:
    draft = _import(request, import_id)
    if draft.job:
        return render(request, "labels/import.html", {"team": draft.team, "draft": draft})
    with showing_errors(request):
        plan = services.preview_without_waiting(draft, _choices(request, draft) if request.method == "POST" else {})
        if plan is None:
            return _while_reading(request, draft)
        if "confirm" in request.POST and not plan.obstacle:
            services.confirm(draft, plan)
            return redirect("import", draft.id)
        return render(request, "labels/preview.html", _preview(draft, plan))
    return redirect("label_files", draft.team.slug)


def _while_reading(request: Request, draft: LabelImport) -> HttpResponse:
    if request.method != "POST":
        return render(request, "labels/reading.html", {"team": draft.team, "draft": draft})
    if "confirm" in request.POST:
        messages.info(request, "Your changes are checked first. When the preview is back, press Import again.")
    return redirect("import", draft.id)


def _choices(request: Request, draft: LabelImport) -> dict[str, Any]:
    # PostgreSQL stores no null character.
    sent = {
        name.replace("\0", ""): text.replace("\0", "") for name, text in request.POST.items() if isinstance(text, str)
    }

    def answers(field: str) -> dict[str, str]:
        named = ((name.partition(" "), text) for name, text in sent.items())
        return {**draft.choices.get(field, {}), **{key: text for (kind, _, key), text in named if kind == field}}

    return {field: answers(field) for field in ("matches", "offsets", "types")} | {
        "covers": sent.get("covers", ""),
        "skips_bad_rows": "skips_bad_rows" in request.POST,
        "skips_unmatched": "skips_unmatched" in request.POST,
    }


def _preview(draft: LabelImport, plan: Plan) -> dict[str, Any]:
    groups = list(enumerate(plan.groups))
    shown = min(max(MOST_OPTIONS // max(len(plan.matches), 1), FEWEST_GROUPS_SHOWN), GROUPS_SHOWN)
    if len(groups) > shown:
        groups.sort(key=lambda each: not each[1].problem)
    match_options = _options({match.id: f"{match.title} ({format_time(match.duration)})" for match in plan.matches})
    type_options = _options({each.id: each.name for each in event_types(draft.team)})
    return {
        "team": draft.team,
        "draft": draft,
        "plan": plan,
        "format": FORMATS[plan.format].title,
        "groups": [(number, group, match_options(group.match)) for number, group in groups[:shown]],
        "groups_not_shown": len(groups[shown:]),
        "offers_to_skip": draft.choices.get("skips_unmatched") or sum(not group.match for group in plan.groups) > 1,
        "bad_rows": plan.bad_rows[:BAD_ROWS_SHOWN],
        "names": [(key, name, type_options(name.event_type)) for key, name in plan.names.items()],
        "is_large": services.is_large(draft),
    }


def _options(titles: Mapping[UUID, str]) -> Callable[[Match | EventType | None], SafeString]:
    """Write a list's options once, and return a function that gives them with one selected. A template is too slow."""
    plain = {key: format_html('<option value="{}">{}</option>', key, title) for key, title in titles.items()}

    def with_selected(row: Match | EventType | None) -> SafeString:
        chosen = {row.id: format_html('<option value="{}" selected>{}</option>', row.id, titles[row.id])} if row else {}
        return SafeString("".join((plain | chosen).values()))

    return with_selected


@require_POST
def remove_import(request: Request, import_id: UUID) -> HttpResponse:
    label_import = _import(request, import_id)
    services.remove_import(label_import)
    if label_import.is_applied:
        messages.success(request, f"Removed what “{label_import.file_name}” had added.")
    return redirect("label_files", label_import.team.slug)
