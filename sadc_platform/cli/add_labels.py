"""The label files of `sadc add`, imported as the preview would suggest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
from django.core.files import File

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_stale
from apps.annotations.importing import services
from apps.annotations.importing.plan import COVERS_ROWS, NEW_TYPE, Plan
from apps.matches.models import Match
from sadc_platform.cli.foreground import finish_job
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.times import parse_kick_offs


@dataclass(frozen=True)
class LabelOptions:
    kick_offs: str
    only_rows: bool
    skip_bad_rows: bool


def add_labels(team: Team, path: Path, near: Sequence[Match], options: LabelOptions) -> None:
    choices = {
        "kick_offs": parse_kick_offs(options.kick_offs),
        "covers": COVERS_ROWS if options.only_rows else "",
        "skips_bad_rows": options.skip_bad_rows,
    }
    with path.open("rb") as file:
        draft = services.draft_import(team, File(file), by=None, near=near)
    plan = services.preview(draft, choices)
    try:
        if plan.obstacle:
            raise BadInputError(f"Nothing was imported. {plan.obstacle}{_remedy(plan)}")
        finish_job(services.confirm(draft, plan), f"Importing {path.name}")
    except BadInputError:
        draft.refresh_from_db()
        services.remove_import(draft)
        raise
    draft.refresh_from_db()
    refresh_stale(Match.objects.filter(team=team), within_seconds=math.inf)
    counts = {
        "predictions added" if plan.predictions else "labels added": draft.added,
        "already there": draft.already_there,
        "bad rows left out": len(plan.bad_rows),
        "new event types": ", ".join(name.text for name in plan.names.values() if name.choice == NEW_TYPE),
    }
    shown = [f"{name}: {count}" for number, (name, count) in enumerate(counts.items()) if count or not number]
    click.echo(f"{path.name}: {', '.join(shown)}")


def _remedy(plan: Plan) -> str:
    if group := next((group for group in plan.groups if group.problem), None):
        return (
            " Use --kick-offs."
            if group.match and group.period
            else " Add it with its recording, or import it on the page."
        )
    return " Mend them, or use --skip-bad-rows." if plan.bad_rows else ""
