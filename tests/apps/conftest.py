import shutil

import pytest
from django.conf import settings as django_settings
from django.test import Client

from apps.accounts.models import Membership, Role, Team, User
from apps.annotations.labelling import open_to_fans
from apps.matches.services import update_details
from apps.matches.uploads import add_file
from apps.training.runs import start_runs
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from tests.support.labelled import write_script_labels
from tests.support.recordings import ffmpeg
from workers.runner import run_in_foreground

_AS_IT_IS = LabelOptions(kick_offs="", only_rows=False, skip_bad_rows=False)


@pytest.fixture(autouse=True)
def _empty_database_and_folders(transactional_db, settings):
    """Transactions are real, because jobs commit from a second thread and send their messages on commit."""
    yield
    for folder in (django_settings.MEDIA_ROOT, django_settings.QUEUE_DIR, django_settings.SCRATCH_DIR):
        shutil.rmtree(folder)
        folder.mkdir()


@pytest.fixture
def stored_files():
    return lambda: sorted(path for path in django_settings.MEDIA_ROOT.rglob("*") if path.is_file())


@pytest.fixture
def team():
    return Team.objects.create(slug="first-team", name="First team")


@pytest.fixture
def sign_in():
    def client_for(team, role, **fields):
        client = Client()
        client.user = User.objects.create_user(f"user-{User.objects.count()}@example.org", **fields)
        if team:
            Membership.objects.create(team=team, user=client.user, role=role)
        client.force_login(client.user)
        return client

    return client_for


@pytest.fixture
def admin(sign_in, team):
    return sign_in(team, Role.ADMIN)


@pytest.fixture
def add_match():
    def add(team, path):
        match, _ = add_file(team, path)
        run_in_foreground(match.job)
        match.refresh_from_db()
        return match

    return add


@pytest.fixture
def match(add_match, team, short_clip):
    return add_match(team, short_clip)


@pytest.fixture(scope="session")
def nine_minutes(match_video):
    return ffmpeg(match_video.with_name("match1.m4a"), "-stream_loop 2 -i", match_video, "-vn -c copy")


@pytest.fixture
def open_match(add_match, team, nine_minutes):
    """Three stretches, open to fans."""
    match = add_match(team, nine_minutes)
    open_to_fans(match, viewers_wanted=3)
    return match


@pytest.fixture
def fans(sign_in, team):
    return [sign_in(team, Role.FAN, name=f"Fan {number}") for number in range(4)]


@pytest.fixture
def label_matches(add_match, season, tmp_path):
    def add_and_label(team, count=4, *, skip=0, title="Round", without=()):
        scripts = dict(list(season.items())[skip : skip + count])
        matches = [add_match(team, path) for path in scripts]
        by_name = {path.name: script for path, script in scripts.items()}
        add_labels(team, write_script_labels(tmp_path / "labels.csv", by_name, without=without), matches, _AS_IT_IS)
        for number, match in enumerate(matches, skip + 1):
            update_details(match, {"title": f"{title} {number}"})
        return matches

    return add_and_label


@pytest.fixture
def train():
    def run_to_the_end(team, kind="spotter", *, name="", is_shared=False, **chosen):
        [run] = start_runs(team, [kind], {"window_seconds": 10, "epochs": 3} | chosen, name=name, is_shared=is_shared)
        run_in_foreground(run.job)
        run.refresh_from_db()
        return run

    return run_to_the_end
