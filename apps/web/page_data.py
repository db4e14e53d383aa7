"""What the scripts of every page with a player are given."""

from collections.abc import Iterable
from typing import Any

from django.urls import reverse

from apps.annotations.models import Event, Mark
from apps.annotations.occurrences import as_sent
from apps.matches.event_types import event_types
from apps.matches.models import Match
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS
from sadc_platform.engine.features.tiles import COARSEST_LEVEL, TILE_COLUMNS


def player_context(match: Match, **for_script: Any) -> dict[str, Any]:
    part, types = match.parts.all()[0], event_types(match.team)
    shared = {
        "duration": match.duration,
        "tiles": {
            "url": reverse("tile", args=[part.id, 0, 0]).removesuffix("0/0"),
            "frameRate": FRAME_RATE,
            "bands": MEL_BANDS,
            "columns": TILE_COLUMNS,
            "coarsestLevel": COARSEST_LEVEL,
        },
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
    return {"team": match.team, "match": match, "part": part, "types": types, "page_data": shared | for_script}


def occurrences(match: Match, rows: Iterable[Mark | Event], *extra_fields: str) -> list[dict[str, Any]]:
    starts = match.part_starts()
    return [as_sent(row, starts) | {name: getattr(row, name) for name in extra_fields} for row in rows]
