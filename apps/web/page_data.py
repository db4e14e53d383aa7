"""What the scripts of every page with a player are given."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.urls import reverse

from apps.annotations.models import Event, Mark
from apps.annotations.occurrences import as_sent
from apps.matches.event_types import event_types
from apps.matches.models import Match, Part
from apps.matches.periods import clock_of
from apps.matches.retiming import layout_stamp
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS
from sadc_platform.engine.features.tiles import COARSEST_LEVEL, TILE_COLUMNS


def player_context(match: Match, **for_script: Any) -> dict[str, Any]:
    parts, types, clock = list(match.parts.all()), event_types(match.team), clock_of(match)
    shared = {
        **playable(match),
        "periods": clock.periods if clock.half_minutes else [],
        "minutes": clock.minutes(),
        "types": {
            str(each.id): {
                "name": each.name,
                "colour": each.colour,
                "key": each.key if each.has_button else "",
                "lead": each.lead_seconds,
                "lag": each.lag_seconds,
            }
            for each in types
        },
    }
    return {
        "team": match.team,
        "match": match,
        "has_picture": any(part.has_picture for part in parts),
        "converting": [part for part in parts if not part.playback],
        "types": types,
        "page_data": shared | for_script,
    }


def playable(match: Match) -> dict[str, Any]:
    """Describe a match for a player and its timeline."""
    # In the address, so that no browser keeps a tile from before the parts or tracks were changed.
    version = hashlib.sha256(repr(match.layout()).encode()).hexdigest()[:12]
    return {
        "duration": match.duration,
        "parts": sources(match),
        "sourcesUrl": reverse("sources", args=[match.id]),
        "tiles": {
            "url": reverse("tile", args=[match.id, version, 0, 0]).removesuffix("0/0"),
            "frameRate": FRAME_RATE,
            "bands": MEL_BANDS,
            "columns": TILE_COLUMNS,
            "coarsestLevel": COARSEST_LEVEL,
        },
    }


def sources(match: Match) -> list[dict[str, Any]]:
    return [source(part, start) for part, start in zip(match.parts.all(), match.timeline().part_starts, strict=True)]


def source(part: Part, start: float) -> dict[str, Any]:
    route = "playback" if part.playback else "sound" if part.sound_copy else ""
    return {
        "id": str(part.id),
        "url": route and reverse(route, args=[part.id], query={"track": part.track}),
        "isFinal": bool(part.playback),
        "hasPicture": part.has_picture,
        "start": start,
        "end": start + part.duration,
    }


def stamped(url: str, match: Match) -> str:
    """Let the server tell, when times come back to this address, how the parts lay when the page was drawn."""
    return f"{url}?layout={layout_stamp(match)}"


def occurrences(match: Match, rows: Iterable[Mark | Event], *extra_fields: str) -> list[dict[str, Any]]:
    starts = match.part_starts()
    return [as_sent(row, starts) | {name: getattr(row, name) for name in extra_fields} for row in rows]
