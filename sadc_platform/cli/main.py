"""The `sadc` command. Each command imports what it needs when it runs, so that none pays for another."""

import os
import signal
import sys
from pathlib import Path

import click

from sadc_platform.engine.clips import LONGEST_REEL_SECONDS, SHORTEST_REEL_SECONDS
from sadc_platform.engine.detectors.kinds import KINDS, RECIPES, WINDOW_SECONDS, Settings
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.catalogue import FORMATS
from sadc_platform.engine.media.errors import MediaFailedError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_WINDOW = click.IntRange(WINDOW_SECONDS[0], WINDOW_SECONDS[-1])
_format_option = click.option(
    "--format", "form", default="table", type=click.Choice(["table", "json"], case_sensitive=False)
)
_host_option = click.option(
    "--host", default="127.0.0.1", help="The address to listen on. 0.0.0.0 lets other devices connect."
)
_port_option = click.option("--port", default=8000, type=click.IntRange(1, 65535))
_kick_offs_option = click.option(
    "--kick-offs", default="", metavar="TIMES", help="When each half starts, for SoccerNet: 0:00,48:30."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="sadc")
def sadc() -> None:
    """Find the moments that matter in a soccer match from its sound."""


@sadc.command()
@_host_option
@_port_option
def serve(host: str, port: int) -> None:
    """Run the website, the workers and the sweeper until Ctrl-C."""
    from sadc_platform.cli.serve import serve_site

    serve_site(host, port, with_workers=True)


@sadc.command()
@_host_option
@_port_option
def web(host: str, port: int) -> None:
    """Run the website alone, for an installation on several machines."""
    from sadc_platform.cli.serve import serve_site

    serve_site(host, port, with_workers=False)


@sadc.command()
@click.option(
    "--queues",
    default="",
    metavar="NAMES",
    help="Some of analysis,reels,conversion,inference,training. By default, all.",
)
@click.option("--processes", default=1, type=click.IntRange(1, 64), help="How many jobs to run at once from each.")
def worker(queues: str, processes: int) -> None:
    """Run workers alone."""
    from sadc_platform.cli.serve import serve_queues

    serve_queues(queues, processes=processes)


@sadc.command()
def sweeper() -> None:
    """Run the sweeper alone. It restarts lost jobs, sends webhooks and cleans up."""
    from sadc_platform.cli.serve import serve_sweeper

    serve_sweeper()


@sadc.command()
def migrate() -> None:
    """Create the database, or bring it up to this version."""
    from sadc_platform.cli.database import open_database

    open_database()
    click.echo("The database is up to date.")


@sadc.command()
@click.argument("files", nargs=-1, required=True, type=_FILE)
@click.option("--model", type=_FILE, help="A trained model's file, to use in place of the built-in detector.")
@_format_option
@click.option("--min-score", default=DEFAULT_MIN_SCORE, type=click.FloatRange(0, 1), help="Lower finds more moments.")
@click.option("--reel", type=click.Path(dir_okay=False, path_type=Path), help="Also write a reel: .mp4 or .m4a.")
@click.option(
    "--reel-seconds",
    default=180,
    type=click.IntRange(SHORTEST_REEL_SECONDS, LONGEST_REEL_SECONDS),
    help="The longest that the reel may be.",
)
def detect(
    files: tuple[Path, ...], model: Path | None, form: str, min_score: float, reel: Path | None, reel_seconds: int
) -> None:
    """Print a match's moments, best first. Several FILES are the parts of one match, in order."""
    # The work is spread over processes, so NumPy's own threads would only add to the start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sadc_platform.cli.detect import detect_files

    detect_files(files, model_file=model, as_json=form == "json", min_score=min_score, reel=reel, length=reel_seconds)


@sadc.command()
@click.argument("file", type=_FILE)
@click.option("--to", "form", default="csv", type=click.Choice(list(FORMATS), case_sensitive=False))
@_kick_offs_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write this file instead of printing.")
def labels(file: Path, form: str, kick_offs: str, out: Path | None) -> None:
    """Read a label file in any format, and print it as SADC CSV or in another format."""
    from sadc_platform.cli.labels import convert_labels

    convert_labels(file, form=form, kick_off_times=kick_offs, out=out)


@sadc.command()
@click.option("--team", required=True, metavar="SLUG", help="The team to add to. It is made if it does not exist.")
@_kick_offs_option
@click.option("--join", is_flag=True, help="The recordings are the parts of one match. Their order is guessed.")
@click.option("--only-rows", is_flag=True, help="Label files cover only their rows, not their whole matches.")
@click.option("--skip-bad-rows", is_flag=True, help="Import a label file without the rows that cannot be used.")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def add(team: str, kick_offs: str, join: bool, only_rows: bool, skip_bad_rows: bool, paths: tuple[Path, ...]) -> None:
    """Add recordings and label files, or folders of them, to a team. Each recording is a match unless joined."""
    from sadc_platform.cli.database import open_database

    open_database()
    from sadc_platform.cli.add import add_paths
    from sadc_platform.cli.add_labels import LabelOptions

    add_paths(team, paths, LabelOptions(kick_offs, only_rows, skip_bad_rows), join=join)


@sadc.command()
@click.option("--team", required=True, metavar="SLUG", help="The team whose labelled matches to learn from.")
@click.option("--kind", default=Settings.kind, type=click.Choice(list(KINDS), case_sensitive=False))
@click.option("--window", type=_WINDOW, metavar="SECONDS", help="60, unless the recordings are short.")
@click.option("--epochs", default=Settings.epochs, help="The spotter stops sooner if it no longer improves.")
@click.option(
    "--recipe",
    default=Settings.recipe,
    type=click.Choice(list(RECIPES), case_sensitive=False),
    help="The pictures, for the paper's kinds.",
)
@click.option("--seed", default=Settings.seed)
@click.option("--name", default="", help="What to call the model.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the model to this file.")
@click.option("--activate", is_flag=True, help="Make it the team's active model.")
@_format_option
def train(
    team: str, kind: str, window: int | None, name: str, out: Path | None, activate: bool, form: str, **chosen: object
) -> None:
    """Train a model on a team's agreed labels, and print its report."""
    from sadc_platform.cli.database import open_database

    open_database()
    from sadc_platform.cli.train import train_team

    chosen["window_seconds"] = window
    train_team(team, kind, chosen, name=name, out=out, use=activate, as_json=form == "json")


@sadc.command()
@click.argument("truth", type=_FILE)
@click.argument("predictions", type=_FILE)
@click.option("--window", default=Settings.window_seconds, type=_WINDOW, metavar="SECONDS")
@_format_option
@_kick_offs_option
def evaluate(truth: Path, predictions: Path, window: int, form: str, kick_offs: str) -> None:
    """Score one label file against another. PREDICTIONS can also be the JSON that `detect` prints."""
    from sadc_platform.cli.evaluate import evaluate_files

    evaluate_files(truth, predictions, window=window, as_json=form == "json", kick_off_times=kick_offs)


@sadc.command()
@click.argument("email")
@click.option("--name", default="sadc token", help="What the token is for.")
@click.option("--days", default=365, help="How long it lasts.")
@click.option("--read-only", "is_read_only", is_flag=True, help="It can change nothing.")
@click.option("--team", default="", metavar="SLUG", help="Also put the user in this team, making it if need be.")
@click.option("--role", default="admin", type=click.Choice(["admin", "analyst", "viewer", "fan"]), help="In that team.")
def token(email: str, team: str, role: str, **chosen: object) -> None:
    """Print a new API token for a user, who is created if need be."""
    from sadc_platform.cli.database import open_database

    open_database()
    from sadc_platform.cli.token import print_token

    print_token(email, team=team, role=role, **chosen)


@sadc.command()
@click.option("--team", default="demo", metavar="SLUG", help="The team to add to. It is made if it does not exist.")
def demo(team: str) -> None:
    """Generate a few short matches with known events, to try SADC without a recording."""
    from sadc_platform.cli.database import open_database

    open_database()
    from sadc_platform.cli.add import add_demo

    add_demo(team)


@sadc.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the database and all files to one new archive. SADC can keep running."""
    from sadc_platform.cli.database import load_django

    load_django()
    from sadc_platform.cli.backup import back_up

    back_up(file)


@sadc.command()
@click.argument("file", type=_FILE)
def restore(file: Path) -> None:
    """Fill an empty installation from a backup. This is also the way from SQLite to PostgreSQL."""
    from sadc_platform.cli.database import load_django

    load_django()
    from sadc_platform.cli.backup import restore

    restore(file)


@sadc.command()
@click.option("--delete", is_flag=True, help="Delete them too.")
def orphans(delete: bool) -> None:
    """List stored files that are over three days old and that nothing in the database refers to."""
    from sadc_platform.cli.database import open_database

    open_database(may_upgrade=False)
    from sadc_platform.cli.backup import list_orphans

    list_orphans(delete=delete)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(sadc(prog_name="sadc", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (BadInputError, MediaFailedError, OSError) as error:
        _fail(str(error), 1)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    sys.exit(status)
