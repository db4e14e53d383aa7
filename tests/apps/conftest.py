import shutil

import pytest
from django.conf import settings as django_settings
from django.test import Client

from apps.accounts.models import Membership, Role, Team, User
from apps.annotations.labelling import open_to_fans
from apps.matches.uploads import add_file
from tests.support.recordings import ffmpeg
from workers.runner import run_in_foreground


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
