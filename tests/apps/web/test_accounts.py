import re

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.test import Client

from apps.accounts.models import Role, Team, User
from apps.accounts.services import setup_link

EMAIL, PASSWORD = "admin@example.org", "correct horse battery"
SETUP = {"email": "Admin@Example.org", "password": PASSWORD, "team_name": "First team"}


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    cache.clear()


def signs_in(password, email=EMAIL):
    return Client().post("/accounts/login/", {"login": email, "password": password}).status_code == 302


def test_the_first_page_says_where_the_link_is_without_giving_it(client):
    page = client.get("/").text
    assert "terminal" in page
    assert "/setup/" not in page


def test_the_setup_link_creates_the_site_admin_once(client):
    link = setup_link()
    assert "Upload a match" in client.post(link, SETUP, follow=True).text
    assert Client().post(link, SETUP | {"email": "second@example.org"}).status_code == 404
    assert list(User.objects.values_list("email", "is_superuser", "memberships__role")) == [(EMAIL, True, Role.ADMIN)]
    assert signs_in(PASSWORD, "ADMIN@example.org")


def test_a_wrong_link_or_a_weak_password_creates_nobody(client):
    assert client.post(setup_link()[:-3] + "/", SETUP).status_code == 404
    assert "too common" in client.post(setup_link(), SETUP | {"password": "password"}).text
    assert not User.objects.exists()


def test_the_site_admin_finds_matches_that_were_added_before_setup(client, match):
    assert match.get_absolute_url() in client.post(setup_link(), SETUP | {"team_name": ""}, follow=True).text


def test_nobody_can_sign_up(client):
    assert "closed" in client.post("/accounts/signup/", {"email": EMAIL, "password1": PASSWORD}).text
    assert not User.objects.exists()


def test_guessing_passwords_is_rate_limited():
    User.objects.create_user(EMAIL, PASSWORD)
    assert signs_in(PASSWORD)
    assert not any(signs_in(f"guess {number}") for number in range(6))
    assert not signs_in(PASSWORD)


def test_with_no_mail_server_the_reset_link_is_printed_and_ignores_the_host_header(client, settings, capsys):
    settings.EMAIL_BACKEND, settings.ALLOWED_HOSTS = "apps.accounts.adapter.TerminalEmailBackend", ["*"]
    User.objects.create_user(EMAIL, PASSWORD)
    page = client.post("/accounts/password/reset/", {"email": EMAIL}, headers={"Host": "elsewhere.test"}, follow=True)
    assert "terminal" in page.text
    [link] = re.findall(r"http\S+", capsys.readouterr().out)
    assert link.startswith(settings.PUBLIC_URL)
    client.post(client.get(link)["Location"], {"password1": "a new long password", "password2": "a new long password"})
    assert signs_in("a new long password")


def test_teams_with_one_name_get_their_own_addresses(sign_in):
    client = sign_in(None, None, is_superuser=True)
    for name in ("Under 12", "Under 12", "東京"):
        assert name in client.post("/new-team/", {"name": name}, follow=True).text
    assert sorted(Team.objects.values_list("slug", flat=True)) == ["team", "under-12", "under-12-2"]


def test_the_secret_key_and_database_are_private_files_in_the_data_folder():
    assert (settings.DATA_DIR / "secret-key").read_text() == settings.SECRET_KEY
    names = ["secret-key", *(["sadc.sqlite3"] if connection.vendor == "sqlite" else [])]
    assert {(settings.DATA_DIR / name).stat().st_mode & 0o777 for name in names} == {0o600}
