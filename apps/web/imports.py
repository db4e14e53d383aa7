"""Label files in: choose one, preview it, import it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.models import Role
from apps.annotations.importing import services
from apps.annotations.importing.plan import Plan
from apps.annotations.models import LabelImport
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.web.access import Request, team_for
from apps.web.exports import TeamExportForm
from apps.web.replies import showing_errors
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.registry import FORMATS

GROUPS_SHOWN = 40
BAD_ROWS_SHOWN = 200


def _import(request: Request, import_id: UUID) -> LabelImport:
    imports = LabelImport.objects.for_user(request.user, Role.ANALYST).select_related("team", "job")
    return get_object_or_404(imports, id=import_id)


@require_safe
def label_files(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    imports = team.label_imports.exclude(job=None).select_related("job", "created_by")[:200]
    return render(request, "labels/team_files.html", {"team": team, "imports": imports, "form": TeamExportForm()})


@require_POST
def start_import(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.ANALYST)
    with showing_errors(request):
        if not isinstance(file := request.FILES.get("file"), UploadedFile):
            raise BadInputError("Choose a label file.")
        matches = Match.objects.for_user(request.user, Role.ANALYST).filter(team=team)
        near = [match for match in matches.only("id") if str(match.id) == request.POST.get("match")]
        draft = services.draft_import(team, file, by=request.user, near=near)
        return redirect("import", draft.id)
    return redirect("label_files", team.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def import_page(request: Request, import_id: UUID) -> HttpResponse:
    draft = _import(request, import_id)
    if draft.job:
        return render(request, "labels/import.html", {"team": draft.team, "draft": draft})
    with showing_errors(request):
        plan = services.preview(draft, _choices(request, draft) if request.method == "POST" else {})
        if "confirm" in request.POST and not plan.obstacle:
            services.confirm(draft, plan)
            return redirect("import", draft.id)
        return render(request, "labels/preview.html", _preview(draft, plan))
    return redirect("label_files", draft.team.slug)


def _choices(request: Request, draft: LabelImport) -> dict[str, Any]:
    def answers(field: str) -> dict[str, str]:
        named = ((name.partition(" "), text) for name, text in request.POST.dict().items())
        return {**draft.choices.get(field, {}), **{key: text for (kind, _, key), text in named if kind == field}}

    return {field: answers(field) for field in ("matches", "offsets", "types")} | {
        "covers": request.POST.get("covers", ""),
        "skips_bad_rows": "skips_bad_rows" in request.POST,
        "skips_unmatched": "skips_unmatched" in request.POST,
    }


def _preview(draft: LabelImport, plan: Plan) -> dict[str, Any]:
    groups = list(enumerate(plan.groups))
    if len(groups) > GROUPS_SHOWN:
        groups.sort(key=lambda each: not each[1].problem)
    return {
        "team": draft.team,
        "draft": draft,
        "plan": plan,
        "format": FORMATS[plan.format].title,
        "groups": groups[:GROUPS_SHOWN],
        "groups_not_shown": len(groups[GROUPS_SHOWN:]),
        "offers_to_skip": draft.choices.get("skips_unmatched") or sum(not group.match for group in plan.groups) > 1,
        "bad_rows": plan.bad_rows[:BAD_ROWS_SHOWN],
        "types": event_types(draft.team),
    }


@require_POST
def remove_import(request: Request, import_id: UUID) -> HttpResponse:
    label_import = _import(request, import_id)
    services.remove_import(label_import)
    if label_import.is_applied:
        messages.success(request, f"Removed what “{label_import.file_name}” had added.")
    return redirect("label_files", label_import.team.slug)
