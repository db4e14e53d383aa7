import secrets
from itertools import count

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.text import slugify

from apps.accounts.models import Membership, Role, Team, User
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn

SETUP_LINK_SECONDS = 24 * 3600
# Where the operator has set no quota, a team that anyone can make must not be able to fill the disk.
SELF_MADE_TEAM_QUOTA_GB = 10
_LONGEST_SLUG = 50


def needs_setup() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def setup_link() -> str:
    return settings.PUBLIC_URL + reverse("setup", args=[_setup_signer().sign("setup").replace(":", ".")])


def is_open_setup_token(token: str) -> bool:
    try:
        _setup_signer().unsign(token.replace(".", ":"), max_age=SETUP_LINK_SECONDS)
    except signing.BadSignature:
        return False
    return needs_setup()


def _setup_signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="sadc.setup")


@transaction.atomic
def create_site_admin(*, email: str, password: str, name: str, team_name: str) -> User:
    take_turn(None)
    if not needs_setup():
        raise BadInputError("This site already has its admin.")
    admin = User.objects.create_superuser(email, password, name=name)
    if team_name:
        create_team(team_name, admin=admin)
    return admin


@transaction.atomic
def sign_up(*, email: str, password: str, name: str, team_name: str) -> User:
    take_turn(None)
    if User.objects.filter(email=email).exists():
        raise BadInputError("This address already has an account. Sign in first.")
    user = User.objects.create_user(email, password, name=name, is_email_in_doubt=True)
    create_team(team_name, admin=user)
    return user


def may_sign_up() -> bool:
    return settings.IS_SIGN_UP_OPEN and not needs_setup()


def may_create_team(user: User) -> bool:
    if user.is_superuser:
        return True
    return settings.IS_SIGN_UP_OPEN and bool(user.email) and not user.memberships.filter(role=Role.ADMIN).exists()


@transaction.atomic
def create_team(name: str, *, admin: User) -> Team:
    take_turn(None)
    if not may_create_team(admin):
        raise BadInputError("You run a team already. Ask the site admin for another.")
    stem, quota_gb = slugify(name)[: _LONGEST_SLUG - 12] or "team", None
    if not admin.is_superuser:
        # Otherwise a stranger could take the slug that the operator later gives to `sadc add --team`.
        stem += f"-{secrets.token_hex(3)}"
        quota_gb = SELF_MADE_TEAM_QUOTA_GB if settings.TEAM_QUOTA_BYTES is None else None
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    slug = next(slug for slug in slugs if not Team.objects.filter(slug=slug))
    team = Team.objects.create(name=name, slug=slug, quota_gb=quota_gb)
    Membership.objects.create(team=team, user=admin, role=Role.ADMIN)
    return team


def rename_team(team: Team, name: str) -> None:
    """Its slug stays, and with that every link and script."""
    Team.objects.filter(id=team.id).update(name=name)


def team_for_slug(text: str) -> Team:
    """Return the team that a slug or name stands for, making it if need be."""
    slug = slugify(text)
    if not 0 < len(slug) <= _LONGEST_SLUG:
        raise BadInputError(f"A team's slug needs 1 to {_LONGEST_SLUG} letters or digits, as in first-team: {text!r}.")
    name = slug.replace("-", " ").capitalize() if text == slug else text.strip()[:100]
    return Team.objects.get_or_create(slug=slug, defaults={"name": name})[0]
