"""Who is in a team, and how they get in."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import (
    Invitation,
    InvitationQuerySet,
    Membership,
    Role,
    SignInLink,
    Team,
    User,
    hashed,
    new_token,
)
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn

SIGN_IN_LINK_LASTS = timedelta(days=1)


def invite(team: Team, role: Role, *, days: int | None, by: User, match_id: UUID | None = None) -> Invitation:
    expires_at = timezone.now() + timedelta(days=days) if days else None
    return Invitation.objects.create(team=team, role=role, expires_at=expires_at, created_by=by, match_id=match_id)


def revoke(invitation: Invitation) -> None:
    Invitation.objects.filter(id=invitation.id, closed_at=None).update(closed_at=timezone.now())


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Give someone an invitation's role. Whoever already has as much keeps theirs and uses nothing up."""
    take_turn(invitation.team_id)
    if invitation.team.allows(user, Role(invitation.role)):
        return
    closed_at = None if invitation.role == Role.FAN else timezone.now()
    if not Invitation.objects.usable().filter(id=invitation.id).update(uses=F("uses") + 1, closed_at=closed_at):
        raise BadInputError("This invitation has just been used or withdrawn. Ask for a new one.")
    Membership.objects.update_or_create(team=invitation.team, user=user, defaults={"role": invitation.role})


@transaction.atomic
def join_as_newcomer(invitation: Invitation, *, name: str, email: str = "", password: str | None = None) -> User:
    user = User.objects.create_user(
        email, password, name=name, is_email_in_doubt=bool(email) and settings.IS_SIGN_UP_OPEN
    )
    accept(invitation, user)
    return user


def add_member(team: Team, user: User, role: Role) -> None:
    """Give someone at least this role."""
    if not team.allows(user, role):
        Membership.objects.update_or_create(team=team, user=user, defaults={"role": role})


@transaction.atomic
def change_role(membership: Membership, role: Role) -> None:
    take_turn(membership.team_id)
    if role != Role.ADMIN:
        _step_down(membership)
    Membership.objects.filter(id=membership.id).update(role=role)


@transaction.atomic
def remove(membership: Membership) -> None:
    """End someone's access. Their marks stay."""
    take_turn(membership.team_id)
    _step_down(membership)
    membership.delete()


def is_only_admin(membership: Membership) -> bool:
    admins = membership.team.memberships.filter(role=Role.ADMIN, user__is_active=True)
    return [admin.id for admin in admins] == [membership.id]


def _step_down(membership: Membership) -> None:
    if is_only_admin(membership) and not membership.user.is_superuser:
        raise BadInputError(f"{membership.user} is the team's only admin. Make someone else an admin first.")
    close_invitations_by(membership.user, membership.team.invitations.all())


def close_invitations_by(user: User, invitations: InvitationQuerySet) -> None:
    """Otherwise an admin could let themselves back in with a link that they made earlier."""
    invitations.usable().filter(created_by=user).exclude(role=Role.FAN).update(closed_at=timezone.now())


def may_issue_sign_in_link(issuer: User, user: User) -> bool:
    """The link opens the whole account, so it must give its issuer nothing that they do not already have."""
    elsewhere = user.memberships.exclude(team__in=Team.objects.for_user(issuer, Role.ADMIN))
    return issuer.is_superuser or (not user.is_superuser and user.memberships.exists() and not elsewhere.exists())


def issue_sign_in_link(user: User, *, by: User) -> str:
    """Return a link that signs someone in once. It replaces any earlier one."""
    if not may_issue_sign_in_link(by, user):
        raise BadInputError(f"{user} has access beyond the teams that you run, so only the site admin can do this.")
    token = new_token()
    fresh = {"token_hash": hashed(token), "issued_by": by, "expires_at": timezone.now() + SIGN_IN_LINK_LASTS}
    SignInLink.objects.update_or_create(user=user, defaults=fresh)
    return f"{settings.PUBLIC_URL}{reverse('sign_in_link', args=[token])}"


def find_sign_in_link(token: str) -> SignInLink | None:
    link = SignInLink.objects.filter(token_hash=hashed(token), expires_at__gt=timezone.now()).first()
    is_live = link and link.user.is_active and link.issued_by.is_active
    return link if link and is_live and may_issue_sign_in_link(link.issued_by, link.user) else None


@transaction.atomic
def use_sign_in_link(link: SignInLink, *, new_password: str = "") -> User:
    if not SignInLink.objects.filter(id=link.id, token_hash=link.token_hash).delete()[0]:
        raise BadInputError("This link has just been used. Ask for a new one.")
    if new_password:
        link.user.set_password(new_password)
        link.user.save(update_fields=["password"])
    return link.user


def update_profile(user: User, *, name: str, email: str = "", password: str = "") -> None:
    """Rename someone, and give an account that has only a name a way to sign in."""
    user.name, changed = name, ["name"]
    if email and not user.email:
        user.email, user.is_email_in_doubt = email.lower(), settings.IS_SIGN_UP_OPEN
        user.set_password(password)
        changed += ["email", "is_email_in_doubt", "password"]
    # The account may have been switched off or deleted since it was read.
    User.objects.filter(id=user.id, is_active=True).update(**{field: getattr(user, field) for field in changed})
