"""A report's page, its files, and corrections made from it."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.models import Role, Team
from apps.forms import valid
from apps.matches.streaming import send_bytes, send_figure
from apps.training import corrections, overview, reports
from apps.training.models import Report, ReportMatch
from apps.training.reading import Reading
from apps.web.access import Request, team_for
from apps.web.replies import json_view, showing_errors
from apps.web.report_context import model_context, scored_context, timed_context, windows_context
from apps.web.training import learning_curve
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.metrics.confusion import CELLS
from sadc_platform.engine.reports import figures
from sadc_platform.engine.reports.scoring import TUNED
from sadc_platform.engine.reports.sheet import NEVER


class ScopeForm(forms.Form):
    match = forms.UUIDField(required=False)
    threshold = forms.FloatField(min_value=0, max_value=1, required=False)
    cell = forms.ChoiceField(choices=[(cell, cell) for cell in CELLS], required=False)


class CorrectionForm(forms.Form):
    row = forms.UUIDField()
    window = forms.IntegerField()
    # Left out to say that nothing happened.
    type = forms.UUIDField(required=False)
    time = forms.FloatField(required=False)


def _report_for(request: Request, slug: str, report_id: UUID, role: Role = Role.VIEWER) -> tuple[Team, Report]:
    team = team_for(request, slug, role)
    return team, get_object_or_404(overview.reports_for(request.user, team), id=report_id)


def _whole_report_for(request: Request, slug: str, report_id: UUID, role: Role) -> Report:
    _, report = _report_for(request, slug, report_id, role)
    if not overview.may_see_matches(request.user, report):
        raise Http404
    return report


def _read(request: Request, report: Report) -> tuple[Reading, str]:
    """Return the report as the address asks for it, and the chosen cell. What makes no sense is passed over."""
    if not report.job.is_done:
        raise Http404
    form = ScopeForm(request.GET)
    form.is_valid()
    scope = form.cleaned_data
    only = scope.get("match") if overview.may_see_matches(request.user, report) else None
    threshold = DEFAULT_MIN_SCORE if scope.get("threshold") is None else scope["threshold"]
    return Reading(report, only=only, threshold=threshold), scope.get("cell", "")


@require_safe
@gzip_page
@never_cache
def report_page(request: Request, slug: str, report_id: UUID) -> HttpResponse:
    team, report = _report_for(request, slug, report_id)
    context = model_context(request, team, report)
    if not report.job.is_done:
        return render(request, "reports/waiting.html", context)
    reading, cell = _read(request, report)
    context |= scored_context(reading, shows_matches=context["shows_matches"]) | timed_context(reading)
    if context["shows_matches"]:
        context |= windows_context(reading, cell, request.GET.get("page"))
    return render(request, "reports/page.html", context)


@require_safe
def report_figure(request: Request, slug: str, report_id: UUID, name: str) -> HttpResponse:
    _, report = _report_for(request, slug, report_id)
    if name in ("loss", "accuracy") and report.model:
        svg = learning_curve(report.model.run, name)
    elif name in ("precision-recall", "matrix"):
        reading, _ = _read(request, report)
        others = [result for key, result in reading.baselines.items() if key not in (NEVER, TUNED)]
        is_matrix = name == "matrix"
        svg = (
            figures.confusion_matrix(reading.subject)
            if is_matrix
            else figures.precision_recall([reading.subject, *others])
        )
    else:
        raise Http404
    return send_figure(svg, f"{report.title} {name}")


@require_safe
def window_table(request: Request, slug: str, report_id: UUID) -> HttpResponse:
    report = _whole_report_for(request, slug, report_id, Role.VIEWER)
    reading, cell = _read(request, report)
    return send_bytes(reading.window_table(cell), "text/csv; charset=utf-8", f"{report.title} windows.csv")


@require_POST
@json_view
def correct(request: Request, sent: dict[str, Any], slug: str, report_id: UUID) -> dict[str, Any]:
    report = _whole_report_for(request, slug, report_id, Role.ANALYST)
    values = valid(CorrectionForm({name: str(value) for name, value in sent.items() if value is not None}))
    row = get_object_or_404(ReportMatch, report=report, id=values["row"])
    corrections.correct_window(row, values["window"], values["type"], values["time"] or 0, by=request.user)
    return {}


@require_POST
def remove_report(request: Request, slug: str, report_id: UUID) -> HttpResponse:
    with showing_errors(request):
        reports.delete_report(_whole_report_for(request, slug, report_id, Role.ADMIN))
    return redirect(reverse("models", args=[slug]))
