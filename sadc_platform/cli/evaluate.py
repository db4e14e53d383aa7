"""`sadc evaluate`: one label file against another, with no database."""

import json
from pathlib import Path

import click

from sadc_platform.cli.labels import read_every_row, read_kick_offs, say_kick_offs_were_assumed
from sadc_platform.cli.tables import matrix_table, table
from sadc_platform.engine.formats.periods import USUAL_KICK_OFFS
from sadc_platform.engine.metrics.confusion import TITLES
from sadc_platform.engine.metrics.label_files import evaluate_labels
from sadc_platform.engine.metrics.spotting import mean_over_labels


def evaluate_files(truth: Path, predictions: Path, *, window: int, as_json: bool, kick_off_times: str) -> None:
    kick_offs, files = read_kick_offs(kick_off_times), (read_every_row(truth), read_every_row(predictions))
    found = evaluate_labels(*files, window_seconds=window, kick_offs=kick_offs or USUAL_KICK_OFFS)
    if found.used_kick_offs and not kick_offs:
        say_kick_offs_were_assumed()
    for note in found.notes:
        click.echo(note, err=True)
    confusion, mean = found.windows, mean_over_labels(found.by_label)
    if as_json:
        spotting = {**mean, "any_type": found.any_type, "per_label": found.by_label}
        click.echo(json.dumps({"windows": confusion.as_data(), "spotting": spotting}))
        return
    click.echo(f"{confusion.windows:,} windows of {window} s\n\n{matrix_table(confusion)}\n")
    click.echo(table([["", *TITLES.values()], ["Windows", *confusion.figures.values()]]))
    rows = [
        [label, *each.values()]
        for label, each in (*found.by_label.items(), ("Mean", mean), ("Key moments, any type", found.any_type))
    ]
    click.echo(f"\n{table([['Average precision', 'Loose', 'Tight'], *rows])}")
