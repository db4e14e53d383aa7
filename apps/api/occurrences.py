"""What marks and agreed events share: they are stored by part, and sent in match time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from rest_framework import serializers

from apps.annotations.models import TIMES
from apps.annotations.occurrences import LONGEST_NAME, LONGEST_NOTE, MOST_TAGS
from apps.api.base import Resource
from apps.api.fields import seconds
from apps.matches.event_types import types_by_plain_name
from apps.matches.models import EventType, Match, Part
from sadc_platform.engine.errors import BadFieldError
from sadc_platform.engine.event_names import plain_name


class SentOccurrenceSerializer(serializers.Serializer[Any]):
    type = serializers.CharField(help_text="An event type's id or name.")
    time = seconds()
    start = seconds(required=False, help_text="By default, the type's lead before `time`.")
    end = seconds(required=False, help_text="By default, the type's lag after `time`.")
    side = serializers.CharField(max_length=LONGEST_NAME, required=False, allow_blank=True)
    player = serializers.CharField(max_length=LONGEST_NAME, required=False, allow_blank=True)
    tags = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_NAME), max_length=MOST_TAGS, required=False
    )
    note = serializers.CharField(max_length=LONGEST_NOTE, required=False, allow_blank=True)


def types_of(match: Match) -> dict[str, EventType]:
    named = types_by_plain_name(match.team)
    return named | {plain_name(str(each.id)): each for each in named.values()}


def completed(sent: dict[str, Any], types: dict[str, EventType], field: str = "type") -> dict[str, Any]:
    """Return an occurrence as the services take it, with its type's id and both edges."""
    if not (kind := types.get(plain_name(str(sent["type"])))):
        raise BadFieldError(field, "The team has no such event type.")
    edges = {"start": max(sent["time"] - kind.lead_seconds, 0), "end": sent["time"] + kind.lag_seconds}
    return edges | sent | {"type": kind.id}


def changed(before: dict[str, Any], sent: dict[str, Any], match: Match) -> dict[str, Any]:
    """Apply a change. An edge that is not sent moves with the time."""
    shift = sent.get("time", before["time"]) - before["time"]
    edges = {"start": max(before["start"] + shift, 0), "end": before["end"] + shift}
    return completed(before | edges | sent, types_of(match))


class OccurrenceSerializer(serializers.Serializer[Any]):
    id, match = serializers.UUIDField(), serializers.UUIDField(source="part.match_id")
    type, type_name = serializers.UUIDField(source="event_type_id"), serializers.CharField(source="event_type.name")
    time, start, end = (serializers.FloatField() for _ in TIMES)
    side, player, note = (serializers.CharField(allow_blank=True) for _ in range(3))
    tags = serializers.ListField(child=serializers.CharField())

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown, offset = super().to_representation(instance), self.context["part_starts"][instance.part_id]
        return shown | {name: round(shown[name] + offset, 3) for name in TIMES}


class Occurrences(Resource):
    orderings, ordering = ("time",), "time"

    def prepared(self, rows: Any) -> Any:
        # Not joined, which would lead the database to begin from the types and then sort every row.
        return rows.prefetch_related("part", "event_type")

    def order_fields(self, name: str) -> Sequence[str]:
        """One match is in match order. Many are listed part by part, which an index can do."""
        return ["part__position" if self.request.query_params.get("match") else "part_id", "time"]

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        rows = (args[0] if kwargs.get("many") else args) if args else ()
        starts = _part_starts({row.part.match_id for row in rows})
        return super().get_serializer(
            *args, **kwargs | {"context": {**self.get_serializer_context(), "part_starts": starts}}
        )


def _part_starts(match_ids: set[UUID]) -> dict[UUID, float]:
    starts, reached = {}, defaultdict[UUID, float](float)
    for part_id, match_id, duration in Part.objects.filter(match__in=match_ids).values_list("id", "match", "duration"):
        starts[part_id] = reached[match_id]
        reached[match_id] += duration
    return starts
