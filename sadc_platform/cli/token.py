"""`sadc token`: an API token, with no server."""

import click

from apps.accounts import tokens
from apps.accounts.members import add_member
from apps.accounts.models import Role
from apps.accounts.services import team_for_slug
from apps.forms import valid


def print_token(email: str, *, team: str, role: str, **chosen: object) -> None:
    options, user = valid(tokens.TokenForm(chosen)), tokens.user_for_email(email)
    if team:
        add_member(team_for_slug(team), user, Role(role))
    click.echo(tokens.issue_token(user, **options))
    if not user.is_superuser and not user.memberships.exists():
        click.echo(
            f"{user.email} is in no team yet, so every list will be empty. Add --team SLUG to join one.", err=True
        )
