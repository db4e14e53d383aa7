import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from apps.accounts.members import invite
from apps.accounts.models import Invitation, Role, Team, User
from apps.accounts.tokens import find_token, issue_token
from apps.matches.room import quota_bytes


@pytest.fixture
def site_admin(sign_in):
    return sign_in(None, None, is_superuser=True)


def change(client, row, **fields):
    return client.post(f"/admin/accounts/{row._meta.model_name}/{row.id}/change/", fields, follow=True).text


def test_it_is_for_site_admins_and_has_no_sign_in_form_of_its_own(site_admin, admin, team):
    User.objects.filter(id=admin.user.id).update(is_staff=True)
    rows = (f"accounts/user/{admin.user.id}/change/", f"accounts/team/{team.id}/change/")
    for path in (f"/admin/{page}" for page in ("", "accounts/", "accounts/user/", "accounts/team/?q=f&o=3", *rows)):
        assert site_admin.get(path).status_code == 200
        assert admin.get(path, follow=True).status_code == 404
        assert Client().get(path, follow=True).request["PATH_INFO"] == "/accounts/login/"
    User.objects.create_superuser("boss@example.org", "correct horse")
    reply = (client := Client()).post("/admin/login/", {"username": "boss@example.org", "password": "correct horse"})
    assert (reply.url, "sadc_session" in client.cookies) == ("/accounts/login/?next=/admin/", False)


def test_it_adds_and_deletes_nothing(site_admin, admin, team):
    for name, row in (("user", admin.user), ("team", team)):
        listing = f"/admin/accounts/{name}/"
        assert site_admin.post(f"{listing}add/").status_code == 403
        assert site_admin.post(f"{listing}{row.id}/delete/", {"post": "yes"}).status_code == 403
        site_admin.post(listing, {"action": "delete_selected", "_selected_action": row.id, "post": "yes"})
    assert (User.objects.count(), Team.objects.count()) == (2, 1)


def test_switching_someone_off_closes_each_way_in_until_they_are_switched_on(site_admin, admin, team):
    token, _ = issue_token(admin.user, name="Script"), invite(team, Role.ADMIN, days=None, by=admin.user)
    change(site_admin, admin.user)
    assert (find_token(token), admin.get("/account/").status_code) == (None, 302)
    assert not Invitation.objects.usable().exists()
    change(site_admin, admin.user, is_active="on")
    assert find_token(token)
    assert not LogEntry.objects.exists()


def test_the_site_always_keeps_an_admin_who_can_sign_in(site_admin, admin):
    assert "only site admin" in change(site_admin, site_admin.user, is_active="on")
    assert "only site admin" in change(site_admin, site_admin.user, is_superuser="on")
    fan = User.objects.create_user(None, name="Fan")
    assert "needs an email" in change(site_admin, fan, is_active="on", is_superuser="on")
    change(site_admin, admin.user, is_active="on", is_superuser="on")
    change(admin, site_admin.user, is_active="on")
    assert list(User.objects.filter(is_superuser=True)) == [admin.user]


def test_a_teams_name_and_quota_change_and_its_slug_does_not(site_admin, team):
    for wrong in ("-1", "nan", "1e30"):
        assert "errorlist" in change(site_admin, team, name="Seniors", quota_gb=wrong)
    change(site_admin, team, name="Seniors", slug="other", quota_gb="2.5")
    team.refresh_from_db()
    assert (team.name, team.slug, quota_bytes(team)) == ("Seniors", "first-team", 2_500_000_000)
