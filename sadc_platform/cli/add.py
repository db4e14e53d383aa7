"""`sadc add` and `sadc demo`: put matches into a team and run their jobs in the foreground."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from apps.accounts.services import team_for_slug
from apps.detection.services import count_moments
from apps.jobs.models import Job, Status
from apps.matches.models import Match
from apps.matches.uploads import add_file
from apps.operations.demo import request_demo
from sadc_platform.cli.progress import progress_bar
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import RECORDING_SUFFIXES
from sadc_platform.engine.timeline import format_time
from workers.runner import run_in_foreground


def add_paths(slug: str, paths: Sequence[Path]) -> None:
    files = [file for path in paths for file in _recordings_in(path)]
    team = team_for_slug(slug)
    failures, matches = 0, []
    for file in files:
        try:
            with progress_bar(f"Copying {file.name}") as progress:
                match, is_new = add_file(team, file, progress=progress)
            _analyse(match, "added" if is_new else "already there")
            matches.append(match)
        except BadInputError as error:
            click.echo(f"Error: {file}: {error}", err=True)
            failures += 1
    # Converting is slow, so it waits until every match has its moments.
    for job in Job.objects.filter(playback_part__match__in=matches).unfinished():
        _finish(job, "Converting for browsers")
    if failures:
        sys.exit(1)


def add_demo(slug: str) -> None:
    team = team_for_slug(slug)
    for job in request_demo(team):
        _finish(job, "Generating a match")
    for match in team.matches.filter(is_generated=True).order_by("created_at"):
        _analyse(match, "generated")
    click.echo(f'Start SADC and open the team "{team.name}" to see them.', err=True)


def _recordings_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(name.startswith(".") for name in file.relative_to(path).parts)
    )
    recordings = [file for file in files if file.suffix.lower() in RECORDING_SUFFIXES]
    if not recordings:
        raise BadInputError(f"{path} holds no video or sound recordings.")
    for file in sorted(set(files) - set(recordings)):
        click.echo(f"Skipped {file}: its name is not a recording's. Name it on its own to add it anyway.", err=True)
    yield from recordings


def _analyse(match: Match, outcome: str) -> None:
    _finish(match.job, f"Listening to {match.title}")
    match.refresh_from_db()
    moments = count_moments([match])[match.id]
    click.echo(f"{match.title}: {outcome}, {format_time(match.duration)}, moments: {moments}")


def _finish(job: Job, label: str) -> None:
    with progress_bar(label) as progress:
        run_in_foreground(job, progress)
    if job.status != Status.DONE:
        raise BadInputError(job.error or "The job was cancelled. Retry it on the match's page.")
