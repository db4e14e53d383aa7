"""`sadc train`: run a training job in the foreground, and print its report."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from apps.accounts.models import Team
from apps.detection.activation import activate
from apps.jobs.services import cancel
from apps.matches.files import local_path
from apps.training.models import Report, Run, Side
from apps.training.reading import Reading
from apps.training.runs import start_runs
from sadc_platform.cli.foreground import finish_job
from sadc_platform.cli.tables import matrix_table, table
from sadc_platform.engine.detectors.model_file import read_model
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.metrics.confusion import TITLES
from sadc_platform.engine.reports.scoring import TIMED
from sadc_platform.engine.reports.sheet import BASELINES

MOST_MATCHES_LISTED = 12
_GENERATED = " These matches are generated, and say nothing about accuracy on real ones."
_TIMED_COLUMNS = {
    "Loose AP": "loose",
    "Tight AP": "tight",
    "Found": "found",
    "False alarms": "false_alarms",
    "Error (s)": "typical_error",
}


def train_team(
    slug: str, kind: str, chosen: Mapping[str, Any], *, name: str, out: Path | None, use: bool, as_json: bool
) -> None:
    if out:
        _check_destination(out)
    if not (team := Team.objects.filter(slug=slug).first()):
        raise BadInputError(f"There is no team {slug!r}. Add its recordings and labels first, with sadc add.")
    [run] = start_runs(team, [kind], chosen, name=name)
    try:
        finish_job(run.job, f"Training {run.name}")
    except KeyboardInterrupt:
        # Otherwise the next server to start would take it up.
        cancel(run.job)
        raise
    run.refresh_from_db()
    reading = Reading(Report.objects.get(job=run.job))
    click.echo(json.dumps(_as_json(run, reading)) if as_json else _as_text(run, reading))
    if out and run.model:
        shutil.copyfile(local_path(run.model.file.name), out)
        click.echo(f"Wrote {out}. Use it with: sadc detect --model", err=True)
    if use:
        activate(team, run.model)


def _check_destination(out: Path) -> None:
    if not out.parent.is_dir():
        raise BadInputError(f"{out}: the folder {out.parent} does not exist.")
    try:
        if out.exists() and out.stat().st_size:
            read_model(out)
    except BadInputError as error:
        raise BadInputError(f"{out} exists and is not a model, so it was left alone. Choose another name.") from error


def _as_json(run: Run, reading: Reading) -> dict[str, Any]:
    return {
        "model": {"id": str(run.model_id), "name": run.name, **run.chosen, "kept_epoch": run.kept_epoch},
        "split": {
            side: list(run.dataset.members.filter(side=side).values_list("title", flat=True)) for side in Side.values
        },
        **reading.as_data(with_matches=True),
    }


def _as_text(run: Run, reading: Reading) -> str:
    subject, sides = reading.subject, run.dataset.summary["sides"]
    results = [subject, *reading.baselines.values()]
    rows = [[each.title, *each.confusion.figures.values(), each.auc] for each in results]
    if subject.intervals:
        rows.insert(1, ["  95% interval", *(f"{low:.2f}-{high:.2f}" for low, high in subject.intervals.values()), ""])
    by_match = list(zip(reading.rows, subject.by_match, strict=True))[:MOST_MATCHES_LISTED]
    timed = [[BASELINES.get(name, run.name), *map(reading.timed[name].get, _TIMED_COLUMNS.values())] for name in TIMED]
    return "\n\n".join(
        [
            f"{run.name}: {', '.join(run.facts)}. Epoch {run.kept_epoch} of {len(run.history)} was kept.\n"
            f"{run.dataset.name}, matches: "
            + ", ".join(f"{side['title'].lower()} {side['matches']}" for side in sides)
            + ".",
            reading.verdict + _GENERATED * run.dataset.summary["is_generated"],
            matrix_table(subject.confusion),
            table([["", *TITLES.values(), "AUC"], *rows]),
            table(
                [
                    ["Epoch", *TITLES.values()],
                    *([at, *each.confusion.figures.values()] for at, each in reading.by_epoch.items()),
                ]
            ),
            table(
                [
                    ["Test match", *TITLES.values()],
                    *([row.member.title, *each.figures.values()] for row, each in by_match),
                ]
            )
            + (f"\nand {more} more" if (more := len(reading.rows) - len(by_match)) else ""),
            table([[f"{reading.timed['events']} timed events", *_TIMED_COLUMNS], *timed]),
        ]
    )
