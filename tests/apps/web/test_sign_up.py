import re

import pytest
from django.core.cache import cache
from django.test import Client

from apps.accounts.members import invite
from apps.accounts.models import Role, Team, User
from apps.accounts.tokens import find_token, issue_token, user_for_email
from sadc_platform.engine.errors import BadInputError

ANN = {"name": "Ann", "email": "ann@example.org", "password": "correct horse battery", "team_name": "Demo"}


@pytest.fixture(autouse=True)
def site_admin(settings, sign_in):
    settings.IS_SIGN_UP_OPEN = True
    cache.clear()
    return sign_in(None, None, is_superuser=True)


def test_a_stranger_gets_one_team_with_a_quota_and_a_slug_that_no_command_will_hit_on(client, team):
    assert "Create an account" in client.get("/accounts/login/").text
    assert "Upload a match" in client.post("/accounts/signup/", ANN, follow=True).text
    theirs = Team.objects.get(memberships__user__name="Ann", memberships__role=Role.ADMIN)
    assert (theirs.quota_gb, bool(re.fullmatch("demo-[0-9a-f]{6}", theirs.slug))) == (10, True)
    assert "of the team's 10 GB" in client.get(f"{theirs.get_absolute_url()}upload/").text
    assert [client.get(path).status_code for path in (team.get_absolute_url(), "/new-team/")] == [404, 404]
    client.post(f"{theirs.get_absolute_url()}delete/", {"name": "Demo"})
    assert client.post("/new-team/", {"name": "Again"}).url.startswith("/teams/again-")


def test_the_sites_own_quota_holds_if_it_has_one(client, settings):
    settings.TEAM_QUOTA_BYTES = 10**9
    client.post("/accounts/signup/", ANN)
    assert Team.objects.get().quota_gb is None


def test_nobody_signs_up_before_the_site_has_its_admin(client, site_admin):
    site_admin.user.delete()
    assert "closed" in client.post("/accounts/signup/", ANN).text


def test_new_teams_are_rate_limited_by_every_way_in(sign_in):
    replies = [Client().post("/accounts/signup/", ANN | {"email": f"{number}@example.org"}) for number in range(6)]
    assert [reply.status_code for reply in replies] == [302] * 5 + [429]
    teamless = sign_in(None, None)
    token = {"Authorization": f"Bearer {issue_token(teamless.user, name='Script')}"}
    assert teamless.post("/new-team/", {"name": "More"}).status_code == 429
    assert teamless.post("/api/v1/teams/", {"name": "More"}, "application/json", headers=token).status_code == 429
    assert Team.objects.count() == 5


def test_no_command_trusts_an_address_that_a_stranger_typed_until_it_is_confirmed(site_admin, team, settings):
    Client().post("/accounts/signup/", ANN)
    Client().post(invite(team, Role.VIEWER, days=1, by=site_admin.user).link, ANN | {"email": "bo@example.org"})
    (fan := Client()).post(invite(team, Role.FAN, days=1, by=site_admin.user).link, {"name": "Cy"})
    fan.post("/account/", ANN | {"email": "cy@example.org"})
    settings.IS_SIGN_UP_OPEN = False
    for name in ("ann", "bo", "cy"):
        with pytest.raises(BadInputError, match="Someone signed up as"):
            user_for_email(f"{name}@example.org")
    ann = User.objects.get(email=ANN["email"])
    site_admin.post(f"/admin/accounts/user/{ann.id}/change/", {"is_active": "on"})
    assert user_for_email(ANN["email"]) == ann


def test_an_addresss_owner_takes_it_back_from_a_stranger_by_a_reset(client, mailoutbox):
    (stranger := Client()).post("/accounts/signup/", ANN)
    token = issue_token(User.objects.get(name="Ann"), name="Kept")
    client.post("/accounts/password/reset/", {"email": ANN["email"]})
    form_url = client.get(re.search(r"http\S+", mailoutbox[0].body)[0]).url
    client.post(form_url, {"password1": "a new long password", "password2": "a new long password"})
    assert (find_token(token), stranger.get("/account/").status_code) == (None, 302)
