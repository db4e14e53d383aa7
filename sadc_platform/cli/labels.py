"""`sadc labels`: one label format to another, with no database."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import BadRow, Label, LabelFile
from sadc_platform.engine.formats.periods import USUAL_KICK_OFFS, needs_kick_offs
from sadc_platform.engine.formats.registry import FORMATS, read_labels, write_labels
from sadc_platform.engine.formats.times import parse_kick_offs
from sadc_platform.engine.timeline import format_time

BAD_ROWS_NAMED = 3


def convert_labels(file: Path, *, form: str, kick_off_times: str, out: Path | None) -> None:
    kick_offs = read_kick_offs(kick_off_times)
    _check_destination(file, form, out)
    labels = read_every_row(file).labels
    content = write_labels(labels, form, kick_offs=kick_offs)
    if not kick_offs:
        _say_what_was_assumed(labels, form)
    if out:
        out.write_bytes(content)
    else:
        click.echo(content, nl=False)


def _check_destination(file: Path, form: str, out: Path | None) -> None:
    if out is None:
        if not FORMATS[form].is_text and sys.stdout.isatty():
            raise BadInputError(f"A terminal cannot show {form}. Add --out labels{FORMATS[form].suffix}.")
    elif not out.parent.is_dir():
        raise BadInputError(f"{out}: the folder {out.parent} does not exist.")
    elif out.exists() and out.samefile(file):
        raise BadInputError(f"{out} is the file being read, so it was left alone. Choose another name.")


def read_kick_offs(times: str) -> Sequence[float]:
    try:
        return parse_kick_offs(times)
    except BadInputError as error:
        raise BadInputError(f"--kick-offs: {error}") from error


def read_every_row(file: Path) -> LabelFile:
    try:
        found = read_labels(file)
    except BadInputError as error:
        raise BadInputError(f"{file}: {error}") from error
    if found.bad_rows:
        raise BadInputError(f"{file}: {_describe(found.bad_rows)}")
    return found


def _describe(bad_rows: Sequence[BadRow]) -> str:
    named = " ".join(f"{row.place}: {row.cause}" for row in bad_rows[:BAD_ROWS_NAMED])
    return named if len(bad_rows) <= BAD_ROWS_NAMED else f"{named} In all, {len(bad_rows):,} rows are bad."


def _say_what_was_assumed(labels: Sequence[Label], form: str) -> None:
    by_period = FORMATS[form].has_periods
    if needs_kick_offs(labels, by_period=by_period):
        say_kick_offs_were_assumed()
    elif by_period and any(label.period is None for label in labels):
        click.echo("Everything was put in the first half. Split the halves with --kick-offs.", err=True)


def say_kick_offs_were_assumed() -> None:
    usual = " and ".join(map(format_time, USUAL_KICK_OFFS))
    click.echo(f"The halves were taken to start at {usual}. Give the real times with --kick-offs.", err=True)
