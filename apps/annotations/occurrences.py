"""Marks and events as pages send and receive them: in match time."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet

from apps.annotations.coverage import COUNTS
from apps.annotations.models import DESCRIPTIONS, TIMES, Event, Mark
from apps.matches.models import EventType, Match, Part
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.spans import Span
from sadc_platform.engine.timeline import format_time

MOST_AT_ONCE = 200
MOST_TAGS = 50
LONGEST_NAME = 200
LONGEST_NOTE = 5000


class TagsField(forms.Field):
    def clean(self, value: Any) -> list[str]:
        if not isinstance(value or [], list) or len(value or []) > MOST_TAGS:
            raise forms.ValidationError(f"Give a list of at most {MOST_TAGS}.")
        one_tag = forms.CharField(max_length=LONGEST_NAME, required=False)
        return list(dict.fromkeys(filter(None, map(one_tag.clean, value or []))))


class OccurrenceForm(forms.Form):
    type = forms.UUIDField()
    time = forms.FloatField()
    start = forms.FloatField()
    end = forms.FloatField()
    side = forms.CharField(max_length=LONGEST_NAME, required=False)
    player = forms.CharField(max_length=LONGEST_NAME, required=False)
    tags = TagsField()
    note = forms.CharField(max_length=LONGEST_NOTE, required=False)


def checked_batch(name: str, sent: object) -> list[dict[str, Any]]:
    if not isinstance(sent, list) or len(sent) > MOST_AT_ONCE or not all(isinstance(each, dict) for each in sent):
        raise BadFieldError(name, f"Send a list of at most {MOST_AT_ONCE} objects.")
    return sent


def cleaned(form: type[forms.Form], sent: object) -> dict[str, Any]:
    if not isinstance(sent, dict):
        raise BadInputError("Expected an object with named fields.")
    # Form fields expect text, and some fail on a number or an object where it should be.
    bound = form({name: value if name == "tags" or value is None else str(value) for name, value in sent.items()})
    if not bound.is_valid():
        name, errors = next(iter(bound.errors.items()))
        raise BadFieldError(name, errors[0])
    return bound.cleaned_data


def fill(
    row: Mark | Event, values: Mapping[str, Any], match: Match, types: Mapping[UUID, EventType], span: Span
) -> None:
    """Set a row from an `OccurrenceForm`'s values. Its time must lie in `span`; its edges are kept to the match."""
    if values["type"] not in types:
        raise BadFieldError("type", "The team has no such event type.")
    if not span[0] - 0.01 <= values["time"] <= span[1] + 0.01:
        raise BadFieldError("time", f"It must lie between {format_time(span[0])} and {format_time(span[1])}.")
    if not values["start"] <= values["time"] <= values["end"]:
        raise BadFieldError("time", "It must lie between the start and the end.")
    row.event_type = types[values["type"]]
    place(row, match, *(values[name] for name in TIMES))
    for name in DESCRIPTIONS:
        setattr(row, name, values[name])


def placed(match: Match, time: float, start: float, end: float) -> tuple[Part, float, float, float]:
    """Return the part that holds a match time, and the time and its edges in seconds into that part."""
    (part, offset), duration = match.locate(time), match.duration
    time, start, end = [round(min(max(at, 0), duration) - offset, 3) for at in (time, start, end)]
    return part, time, start, end


def place(row: Mark | Event, match: Match, time: float, start: float, end: float) -> None:
    row.part, row.time, row.start, row.end = placed(match, time, start, end)


def as_sent(row: Mark | Event, part_starts: Mapping[UUID, float]) -> dict[str, Any]:
    times = {name: getattr(row, name) + part_starts[row.part_id] for name in TIMES}
    return {"id": row.id, "type": row.event_type_id} | times | {name: getattr(row, name) for name in DESCRIPTIONS}


def live_marks(match: Match) -> QuerySet[Mark]:
    return Mark.objects.filter(COUNTS, part__in=[part.id for part in match.parts.all()], is_deleted=False)
