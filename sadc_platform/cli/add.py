"""`sadc add` and `sadc demo`: put matches into a team and run their jobs in the foreground."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from apps.accounts.services import team_for_slug
from apps.detection.services import count_moments
from apps.jobs.models import Job
from apps.matches.models import Match
from apps.matches.uploads import add_file
from apps.operations.arranging import join_matches
from apps.operations.demo import request_demo
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from sadc_platform.cli.foreground import finish_job
from sadc_platform.cli.progress import progress_bar
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.catalogue import LABEL_SUFFIXES
from sadc_platform.engine.formats.labels import NotLabelsError
from sadc_platform.engine.media.container import RECORDING_SUFFIXES
from sadc_platform.engine.timeline import format_time


def add_paths(slug: str, paths: Sequence[Path], options: LabelOptions, *, join: bool = False) -> None:
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    label_files = [file for file in files if file.suffix.lower() in LABEL_SUFFIXES]
    team = team_for_slug(slug)
    failures: list[Path] = []
    matches: dict[Path, Match] = {}
    for file in files:
        if file not in label_files:
            with _going_on_after_errors(file, failures):
                with progress_bar(f"Copying {file.name}") as progress:
                    matches[file], is_new = add_file(team, file, progress=progress)
                _analyse(matches[file], "added" if is_new else "already there")
    if join and not failures:
        matches = dict.fromkeys(matches, _joined(list(matches.values())))
    for file in label_files:
        with _going_on_after_errors(file, failures, may_be_anything=file not in paths):
            beside = [match for recording, match in matches.items() if recording.parent == file.parent]
            near = beside or (list(matches.values()) if file in paths else [])
            add_labels(team, file, list(dict.fromkeys(near)), options)
    # Converting is slow, so it waits until every match has its moments.
    while job := Job.objects.filter(playback_part__match__in=matches.values()).unfinished().first():
        finish_job(job, "Converting for browsers")
    if failures:
        sys.exit(1)


@contextmanager
def _going_on_after_errors(file: Path, failures: list[Path], *, may_be_anything: bool = False) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        if may_be_anything and isinstance(error, NotLabelsError):
            click.echo(f"Skipped {file}: it is neither a recording nor a label file.", err=True)
        else:
            click.echo(f"Error: {file}: {' '.join(str(error).split())}", err=True)
            failures.append(file)


def _joined(matches: Sequence[Match]) -> Match:
    if not matches:
        raise BadInputError("--join needs recordings to join.")
    match, *others = dict.fromkeys(matches)
    if others:
        join_matches(match, others)
        match = Match.objects.get(id=match.id)
        finish_job(Job.objects.get(refreshed_match=match), f"Listening to {match.title}")
        _analyse(match, f"joined as {' + '.join(part.file_name for part in match.parts.all())}")
    return match


def add_demo(slug: str) -> None:
    team = team_for_slug(slug)
    for job in request_demo(team):
        finish_job(job, "Generating a match")
    for match in team.matches.filter(is_generated=True).order_by("created_at"):
        _analyse(match, "generated")
    click.echo(f'Start SADC and open the team "{team.name}" to see them.', err=True)


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(name.startswith((".", "~$")) for name in file.relative_to(path).parts)
    )
    usable = [file for file in files if file.suffix.lower() in (*RECORDING_SUFFIXES, *LABEL_SUFFIXES)]
    if not usable:
        raise BadInputError(f"{path} holds no recordings or label files.")
    for file in sorted(set(files) - set(usable)):
        click.echo(f"Skipped {file}: it is not named like a recording. Name it on its own to add it anyway.", err=True)
    return usable


def _analyse(match: Match, outcome: str) -> None:
    finish_job(match.job, f"Listening to {match.title}")
    for job in Job.objects.filter(inference__match=match).unfinished():
        finish_job(job, f"Running {job.inference.model.name}")
    match.refresh_from_db()
    moments = count_moments([match])[match.id]
    click.echo(f"{match.title}: {outcome}, {format_time(match.duration)}, moments: {moments}")
