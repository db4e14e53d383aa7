"""Models side by side, as in the paper's table and figures."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.accounts.models import Role, Team
from apps.jobs.models import Status
from apps.matches.streaming import send_bytes, send_figure
from apps.training import overview
from apps.training.comparison import Comparison, usual_selection
from apps.training.models import Report
from apps.web.access import Request, team_for
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.reports import figures
from sadc_platform.engine.reports.tables import write_result_table

MOST_REPORTS_OFFERED = 60
MOST_MATCHES_SHOWN = 12

_FIGURES: dict[str, Callable[[Comparison], bytes]] = {
    "figures": lambda each: figures.figure_bars(each.models),
    "precision-recall": lambda each: figures.precision_recall(each.models),
    "accuracy-by-epoch": lambda each: figures.by_epoch(each.by_epoch, "accuracy"),
    "f1-by-epoch": lambda each: figures.by_epoch(each.by_epoch, "f1"),
}


def _offered_and_chosen(request: Request, team: Team) -> tuple[list[Report], list[Report]]:
    done = overview.reports_for(request.user, team).filter(job__status=Status.DONE).defer("timed")
    offered = [report for report in done[:MOST_REPORTS_OFFERED] if overview.may_see_matches(request.user, report)]
    wanted = request.GET.getlist("report")
    return offered, [each for each in offered if str(each.id) in wanted] if request.GET else usual_selection(offered)


@require_safe
@never_cache
def comparison_page(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.VIEWER)
    offered, chosen = _offered_and_chosen(request, team)
    context = {"team": team, "offered": offered, "chosen": chosen}
    try:
        comparison = Comparison(chosen)
    except BadInputError as error:
        return render(request, "reports/comparison.html", context | {"error": str(error)})
    results = [*comparison.models, *comparison.baselines]
    by_match = [
        (row.member.title, [(result.title, result.by_match[number]) for result in results])
        for number, row in enumerate(comparison.rows[:MOST_MATCHES_SHOWN])
    ]
    shown = {"comparison": comparison, "results": results, "by_match": by_match}
    query = urlencode([("report", str(report.id)) for report in chosen])
    return render(request, "reports/comparison.html", context | shown | {"query": query})


def _comparison(request: Request, slug: str) -> Comparison:
    try:
        return Comparison(_offered_and_chosen(request, team_for(request, slug, Role.VIEWER))[1])
    except BadInputError as error:
        raise Http404 from error


@require_safe
def comparison_figure(request: Request, slug: str, name: str) -> HttpResponse:
    comparison = _comparison(request, slug)
    matrices = {f"matrix-{number}": result for number, result in enumerate(comparison.models)}
    if name not in {*_FIGURES, *matrices} or (name.endswith("by-epoch") and not comparison.by_epoch):
        raise Http404
    svg = _FIGURES[name](comparison) if name in _FIGURES else figures.confusion_matrix(matrices[name])
    return send_figure(svg, f"Comparison {name}")


@require_safe
def comparison_table(request: Request, slug: str) -> HttpResponse:
    comparison = _comparison(request, slug)
    rows = [(result.title, None, result) for result in (*comparison.models, *comparison.baselines)]
    at_epochs = [(title, epoch, result) for title, results in comparison.by_epoch for epoch, result in results.items()]
    content = write_result_table([*rows, *at_epochs], [row.member.title for row in comparison.rows])
    return send_bytes(content, "text/csv; charset=utf-8", "Comparison.csv")
