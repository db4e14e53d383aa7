"""Switch accounts off, make site admins, and forget a person."""

from allauth.account.models import EmailAddress
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q

from apps.accounts.members import close_invitations_by, is_only_admin
from apps.accounts.models import Invitation, KeyedRequest, Role, SignInLink, Team, User
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn


def is_only_site_admin(user: User) -> bool:
    return list(User.objects.filter(is_superuser=True, is_active=True).values_list("id", flat=True)) == [user.id]


def check_standing(user: User, *, is_active: bool, is_superuser: bool) -> None:
    """Call this in the transaction that makes the change, so that two site admins cannot each remove the other."""
    take_turn(None)
    if not (is_active and is_superuser) and is_only_site_admin(user):
        raise BadInputError("This is the only site admin. Make someone else a site admin first.")
    if is_superuser and not user.email:
        raise BadInputError("A site admin needs an email and a password, which they can add under Your account.")


@transaction.atomic
def set_standing(user: User, *, is_active: bool, is_superuser: bool, is_email_in_doubt: bool) -> None:
    check_standing(user, is_active=is_active, is_superuser=is_superuser)
    User.objects.filter(id=user.id, is_deleted=False).update(
        is_active=is_active, is_superuser=is_superuser, is_staff=is_superuser, is_email_in_doubt=is_email_in_doubt
    )
    user.refresh_from_db()
    still_run = Team.objects.for_user(user, Role.ADMIN) if is_active else Team.objects.none()
    close_invitations_by(user, Invitation.objects.exclude(team__in=still_run))


def teams_that_need(user: User) -> list[Team]:
    """Return the teams whose other members would be left with no admin."""
    run = user.memberships.filter(role=Role.ADMIN).select_related("team")
    return [each.team for each in run if is_only_admin(each) and each.team.memberships.exclude(user=user).exists()]


def close_ways_in(user: User) -> None:
    user.tokens.all().delete()
    SignInLink.objects.filter(Q(user=user) | Q(issued_by=user)).delete()


@transaction.atomic
def forget(user: User) -> None:
    """Leave nothing of an account but its id."""
    take_turn(None)
    for team_id in user.memberships.values_list("team", flat=True):
        take_turn(team_id)
    if teams := teams_that_need(user):
        raise BadInputError(
            f"This is the only admin of {teams[0].name}. Make someone else an admin, or delete the team, first."
        )
    set_standing(user, is_active=False, is_superuser=False, is_email_in_doubt=False)
    user.memberships.all().delete()
    close_ways_in(user)
    KeyedRequest.objects.filter(user=user).delete()
    EmailAddress.objects.filter(user=user).delete()
    blank = {"name": "", "email": None, "password": make_password(None), "last_login": None}
    User.objects.filter(id=user.id).update(is_deleted=True, **blank)
    transaction.on_commit(lambda: _delete_sessions(user))


def _delete_sessions(user: User) -> None:
    """They no longer work, but allauth notes in each the address that signed in."""
    theirs = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.id)]
    Session.objects.filter(pk__in=theirs).delete()
