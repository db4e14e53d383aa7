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
def create_team(name: str, *, admin: User) -> Team:
    take_turn(None)
    stem = slugify(name)[: _LONGEST_SLUG - 6] or "team"
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    team = Team.objects.create(name=name, slug=next(slug for slug in slugs if not Team.objects.filter(slug=slug)))
    Membership.objects.create(team=team, user=admin, role=Role.ADMIN)
    return team


def team_for_slug(text: str) -> Team:
    """Return the team that a slug or name stands for, making it if need be."""
    slug = slugify(text)
    if not 0 < len(slug) <= _LONGEST_SLUG:
        raise BadInputError(f"A team's slug needs 1 to {_LONGEST_SLUG} letters or digits, as in first-team: {text!r}.")
    name = slug.replace("-", " ").capitalize() if text == slug else text.strip()[:100]
    return Team.objects.get_or_create(slug=slug, defaults={"name": name})[0]
