"""What the scripts of every page with a player are given."""

import hashlib
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from apps.annotations.models import TIMES
from apps.annotations.plain_rows import Places, plain_rows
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


def occurrences(match: Match, rows: QuerySet[Any], *fields: str) -> list[dict[str, Any]]:
    """Return marks or events in match order, each with its id, type and times and with the fields named."""
    places, names, found = Places([match]), ("id", "type", *fields), []
    for part, time, start, end, *values in plain_rows(rows.order_by(), "part", *TIMES, "id", "event_type", *fields):
        (_, offset), sent = places[part], dict(zip(names, values, strict=True))
        sent["time"], sent["start"], sent["end"] = time + offset, start + offset, end + offset
        found.append(sent)
    return sorted(found, key=itemgetter("time", "id"))
