"""What each part of a report's page is drawn from."""

import json
from collections import Counter
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator

from apps.accounts.models import Role, Team
from apps.detection.activation import active_model
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.training import overview
from apps.training.models import DatasetMatch, Report
from apps.training.reading import Reading
from apps.training.reports import seen_by
from apps.web.access import Request
from apps.web.page_data import source
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.metrics.confusion import CELLS
from sadc_platform.engine.metrics.timing import NOTHING, PAIRED_WITHIN_SECONDS
from sadc_platform.engine.reports.scoring import SUBJECT, TIMED
from sadc_platform.engine.reports.sheet import BASELINES
from sadc_platform.engine.timeline import Timeline

WINDOWS_PER_PAGE = 50
CELL_TITLES = dict(zip(CELLS, ("Found", "False alarms", "Missed", "Rightly quiet"), strict=True))


def model_context(request: Request, team: Team, report: Report) -> dict[str, Any]:
    user, model = request.user, report.model
    others = overview.reports_for(user, team).filter(model=model).exclude(id=report.id).defer("timed")
    seen = seen_by(model)
    return {
        "team": team,
        "report": report,
        "model": model,
        "run": model and model.run,
        "is_active": active_model(team) == model,
        "is_usable": not model or not model.is_shared or model.is_offered,
        "other_reports": others[:20],
        "shows_matches": overview.may_see_matches(user, report),
        "seen_count": len(seen),
        "seen": seen if model and (user.is_superuser or not model.is_shared) else [],
        "can_edit": team.allows(user, Role.ADMIN),
        "can_correct": team.allows(user, Role.ANALYST),
    }


def scored_context(reading: Reading, *, shows_matches: bool) -> dict[str, Any]:
    counts, corrected = reading.subject.confusion.counts, reading.corrected if shows_matches else None
    now = corrected.confusion.counts if corrected else counts
    cells = {
        cell: {"name": cell, "title": CELL_TITLES[cell], "count": count, "now": count_now}
        for cell, count, count_now in zip(CELLS, counts, now, strict=True)
    }
    return {
        "reading": reading,
        "matrix": {"Event": [cells["tp"], cells["fn"]], "No event": [cells["fp"], cells["tn"]]},
        "corrected": corrected,
        "figure_query": urlencode({"threshold": reading.threshold, "match": reading.only.id if reading.only else ""}),
        "results": [reading.subject, *filter(None, [corrected]), *reading.baselines.values()],
        "by_match": list(zip(reading.rows, reading.subject.by_match, strict=True)) if shows_matches else [],
    }


def windows_context(reading: Reading, cell: str, page_number: str | None) -> dict[str, Any]:
    page = Paginator(reading.places_in(cell), WINDOWS_PER_PAGE).get_page(page_number)
    windows = list(reading.windows(list(page)))
    shown = filter(None, (reading.matches.get(window.row.member.match_id) for window in windows))
    teams = Team.objects.filter(id__in={match.team_id for match in shown})
    return {
        "cell": cell,
        "cell_title": CELL_TITLES.get(cell, ""),
        "page": page,
        "windows": [
            (window, _playing(window.row.member, reading.matches.get(window.row.member.match_id))) for window in windows
        ],
        "types_by_team": {
            team.id: [each for each in event_types(team) if each.is_key_moment and not each.is_retired]
            for team in teams
        },
    }


def _playing(member: DatasetMatch, match: Match | None) -> dict[str, Any] | None:
    """Say how to play a match as it was laid out in the dataset, if all of those parts can still be played."""
    parts = {str(part.id): part for part in match.parts.all()} if match else {}
    if match is None or not member.part_ids <= parts.keys():
        return None
    starts = Timeline(tuple(duration for *_, duration in member.layout)).part_starts
    played = [source(parts[part_id], start) for (part_id, *_), start in zip(member.layout, starts, strict=True)]
    return {"parts": json.dumps(played), "team": match.team_id} if all(each["url"] for each in played) else None


def timed_context(reading: Reading) -> dict[str, Any]:
    timed, report = reading.timed, reading.report
    rows = [
        {"title": report.title if name == SUBJECT else BASELINES[name], **timed[name]}
        | {"false_alarms_per_match": timed[name]["false_alarms"] / timed["matches"]}
        for name in TIMED
        if report.model_id or name != excitement.NAME
    ]
    counts = Counter({(true, predicted): count for true, predicted, count in timed["matrix"]})
    observed, predicted = ([*sorted({pair[side] for pair in counts} - {NOTHING}), NOTHING] for side in (0, 1))
    matrix = [
        (true, [(counts[true, each], bool(true) and true == each) for each in predicted], timed["by_label"].get(true))
        for true in observed
    ]
    return {
        "timed": timed,
        "timed_rows": rows,
        "type_columns": predicted,
        "type_matrix": matrix,
        "paired_within": PAIRED_WITHIN_SECONDS,
    }
