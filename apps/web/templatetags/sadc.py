from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import segno
from django import template
from django.template import Context
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from apps.accounts.models import Role, Team
from apps.matches.models import Match
from apps.operations.deletion import match_losses
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES
from sadc_platform.engine.sizes import format_size
from sadc_platform.engine.spans import seconds_in
from sadc_platform.engine.timeline import format_time

_TEAM_TABS = (
    ("Matches", "matches", Role.VIEWER),
    ("Events", "events", Role.VIEWER),
    ("Reels", "team_reels", Role.VIEWER),
    ("Models", "models", Role.VIEWER),
    ("Fan zone", "fan_home", Role.FAN),
    ("Label files", "label_files", Role.ANALYST),
)
_SETTINGS_TABS = (
    ("Members", "members", Role.ADMIN),
    ("Event types", "event_types", Role.ANALYST),
    ("Webhooks", "webhooks", Role.ADMIN),
    ("Team", "team_settings", Role.ADMIN),
)
_MODEL_TABS = (
    ("Models", "models", Role.VIEWER),
    ("Compare", "compare", Role.VIEWER),
    ("Datasets", "datasets", Role.ADMIN),
)
_MATCH_TABS = (
    ("Moments", "match"),
    ("Annotate", "annotate"),
    ("Quick review", "review"),
    ("Fans", "fans"),
    ("Adjudicate", "adjudicate"),
    ("Footage", "footage"),
    ("Label files", "match_files"),
)

register = template.Library()
register.filter("clock", format_time)
register.filter("size", format_size)
register.filter("seconds_in", seconds_in)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def dot(colour: str) -> SafeString:
    return format_html(
        '<svg class="dot" viewBox="0 0 2 2" aria-hidden="true"><circle cx="1" cy="1" r="1" fill="{}"/></svg>', colour
    )


@register.simple_tag
def largest_label_file() -> int:
    return LARGEST_FILE_BYTES


@register.inclusion_tag("members/_link.html")
def shareable(link: str) -> dict[str, Any]:
    """Show a link with its QR code."""
    host = urlsplit(link).hostname or ""
    return {
        "link": link,
        "qr_code": segno.make(link, micro=False).svg_data_uri(light="white", omitsize=True),
        "is_local": host in ("localhost", "::1") or host.startswith("127.") or host.endswith(".localhost"),
    }


@register.inclusion_tag("_losses.html")
def losses_of_match(match: Match) -> dict[str, Any]:
    return {"losses": match_losses(Match.objects.filter(id=match.id))}


@register.filter
def counted(number: int, noun: str) -> str:
    """Write `1,200 marks`. An irregular noun gives both forms, as in `match,matches`."""
    one, _, many = noun.partition(",")
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def _tabs_for(role: str | None, team: Team, tabs: Sequence[tuple[str, str, Role]]) -> list[tuple[str, str]]:
    return [(title, reverse(name, args=[team.slug])) for title, name, least in tabs if role in least.and_above()]


@register.inclusion_tag("_tabs.html", takes_context=True)
def team_tabs(context: Context, team: Team) -> dict[str, Any]:
    request = context["request"]
    models, reels = (reverse(name, args=[team.slug]) for name in ("models", "team_reels"))
    matches, files = (reverse(name, args=[team.slug]) for name in ("matches", "label_files"))
    sections: dict[str, tuple[str, ...]] = {
        matches: ("/matches/", reverse("upload", args=[team.slug])),
        models: (models, "/datasets/"),
        reels: (reels, "/reels/"),
        files: (files, "/imports/"),
    }
    tabs = _tabs_for(role := team.role_of(request.user), team, _TEAM_TABS)
    if settings := [url for _, url in _tabs_for(role, team, _SETTINGS_TABS)]:
        tabs.append(("Settings", settings[0]))
        sections[settings[0]] = (*settings, "/members/")
    path = next((tab for tab, prefixes in sections.items() if request.path.startswith(prefixes)), request.path)
    return {"label": "Team", "tabs": tabs if len(tabs) > 1 else [], "path": path}


@register.inclusion_tag("_tabs.html", takes_context=True)
def model_tabs(context: Context, team: Team) -> dict[str, Any]:
    request = context["request"]
    return {"label": "Training", "tabs": _tabs_for(team.role_of(request.user), team, _MODEL_TABS), "path": request.path}


@register.inclusion_tag("_tabs.html", takes_context=True)
def settings_tabs(context: Context, team: Team) -> dict[str, Any]:
    request = context["request"]
    tabs = _tabs_for(team.role_of(request.user), team, _SETTINGS_TABS)
    return {"label": "Settings", "tabs": tabs if len(tabs) > 1 else [], "path": request.path}


@register.inclusion_tag("_tabs.html", takes_context=True)
def match_tabs(context: Context, match: Match) -> dict[str, Any]:
    request = context["request"]
    tabs = _MATCH_TABS if match.job.is_done and match.team.allows(request.user, Role.ANALYST) else ()
    return {
        "label": "Match",
        "tabs": [(title, reverse(name, args=[match.id])) for title, name in tabs],
        "path": request.path,
    }


@register.filter
def roughly(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 90
        else f"{seconds / 60:.0f} min"
        if seconds < 5400
        else f"{seconds / 3600:.1f} h"
    )


@register.filter
def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"  # noqa: RUF001
