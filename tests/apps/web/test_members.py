import re
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from apps.accounts.models import Invitation, Membership, Role, SignInLink, Team, User

CREDENTIALS = {"name": "New analyst", "email": "new@example.org", "password": "a long enough password"}


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    cache.clear()


def invite(admin, role):
    admin.post("/teams/first-team/invitations/", {"role": role, "days": 7})
    return Invitation.objects.latest("created_at")


def sign_in_link(admin, person):
    page = admin.post(f"/members/{person.user.memberships.get(team__slug='first-team').id}/sign-in-link/", follow=True)
    return next(iter(re.findall(r'http[^"]+/sign-in/[^"]+', page.text)), None)


def test_a_name_takes_a_fan_from_the_link_to_a_stretch(admin, match):
    page = admin.post(f"{match.get_absolute_url()}fans/open/", {"viewers_wanted": 3, "days": 7}, follow=True).text
    assert "QR code" in page
    assert "works only on this machine" in page
    for name in ("Fan", "Fan"):
        fan = Client()
        assert "Finish stretch" in fan.post(Invitation.objects.get().link, {"name": name}, follow=True).text
    assert fan.get("/", follow=True).request["PATH_INFO"] == "/teams/first-team/annotate/"
    assert (Invitation.objects.get().uses, User.objects.filter(email=None).count()) == (2, 2)


def test_a_public_address_is_used_and_needs_no_warning(admin, settings):
    settings.PUBLIC_URL = "https://sadc.example.org"
    invite(admin, Role.FAN)
    page = admin.get("/teams/first-team/members/").text
    assert "https://sadc.example.org/join/" in page
    assert "only on this machine" not in page


def test_expired_and_revoked_links_admit_nobody(admin):
    expired, revoked = invite(admin, Role.FAN), invite(admin, Role.FAN)
    Invitation.objects.filter(id=expired.id).update(expires_at=timezone.now() - timedelta(seconds=1))
    admin.post(f"/invitations/{revoked.id}/revoke/")
    assert [Client().post(each.link, {"name": "Late"}).status_code for each in (expired, revoked)] == [404, 404]
    assert User.objects.count() == 1


def test_a_link_for_a_higher_role_needs_a_password_and_admits_one_person(admin, team, sign_in):
    invitation = invite(admin, Role.ANALYST)
    assert sign_in(team, Role.ANALYST).post(f"/invitations/{invitation.id}/revoke/").status_code == 404
    admin.post(invitation.link)
    assert Client().post(invitation.link, {"name": "No password"}).status_code == 200
    assert Client().post(invitation.link, CREDENTIALS).status_code == 302
    assert Client().post(invitation.link, CREDENTIALS | {"email": "other@example.org"}).status_code == 404
    assert (team.role_of(User.objects.get(name="New analyst")), team.role_of(admin.user)) == (Role.ANALYST, Role.ADMIN)


def test_the_last_admin_stays_and_a_former_one_loses_their_links(admin, team, sign_in):
    own = f"/members/{admin.user.memberships.get().id}"
    assert "only admin" in admin.post(f"{own}/role/", {"role": "fan"}, follow=True).text
    assert "only admin" in admin.post(f"{own}/remove/", follow=True).text
    way_back = invite(admin, Role.ADMIN)
    sign_in(team, Role.ADMIN).post(f"{own}/remove/")
    assert admin.post(way_back.link).status_code == 404
    assert team.role_of(admin.user) is None


def test_a_sign_in_link_works_once_survives_a_preview_and_can_set_a_password(admin, team, sign_in):
    locked_out = sign_in(team, Role.VIEWER)
    link, browser = sign_in_link(admin, locked_out), Client()
    assert link.split("/")[-2] not in SignInLink.objects.get().token_hash
    assert Client().get(link).status_code == 200
    assert browser.post(link, {"new_password": "a new long password"}, follow=True).context["user"] == locked_out.user
    assert Client().post(link).status_code == 404
    assert User.objects.get(id=locked_out.user.id).check_password("a new long password")


def test_a_sign_in_link_never_reaches_beyond_its_issuers_teams(admin, team, sign_in):
    person = sign_in(team, Role.FAN)
    link = sign_in_link(admin, person)
    Membership.objects.create(user=person.user, team=Team.objects.create(slug="rivals"), role=Role.ADMIN)
    assert Client().post(link).status_code == 404
    assert sign_in_link(admin, person) is None
    assert sign_in_link(admin, sign_in(team, Role.FAN, is_superuser=True)) is None


def test_a_fan_can_add_an_email_and_password_later(admin):
    fan = Client()
    fan.post(invite(admin, Role.FAN).link, {"name": "Fan"})
    assert "already has an account" in fan.post("/account/", CREDENTIALS | {"email": admin.user.email}).text
    assert fan.post("/account/", CREDENTIALS, follow=True).context["user"].name == "New analyst"
    assert Client().post("/accounts/login/", {"login": CREDENTIALS["email"], **CREDENTIALS}).status_code == 302
