"""Find events across a team's matches."""

import re
from uuid import UUID

from apps.annotations.models import EventQuerySet


def search_events(
    events: EventQuerySet,
    *,
    event_type: UUID | None = None,
    season: str = "",
    side: str = "",
    player: str = "",
    tag: str = "",
    words: str = "",
) -> EventQuerySet:
    """Letter case never matters. A tag must match whole; a side or a player may match in part."""
    if event_type:
        events = events.filter(event_type=event_type)
    if season:
        events = events.filter(match__season=season)
    side, player, tag = (" ".join(text.casefold().split()) for text in (side, player, tag))
    for field, text in (("s", side), ("p", player)):
        if text:
            # The plain test comes first because it is far cheaper.
            events = events.filter(search_text__contains=text).filter(
                search_text__regex=f"\n{field}:[^\n]*{re.escape(text)}"
            )
    if tag:
        events = events.filter(search_text__contains=f"\nt:{tag}\n")
    for word in words.casefold().split():
        events = events.filter(search_text__contains=word)
    return events.order_by("-match__created_at", "match", "part__position", "time", "id")
