"""A team's event types."""

import re
from typing import Any

from django import forms
from django.db import transaction

from apps.accounts.models import Team
from apps.matches.models import EventType
from sadc_platform.engine.formats.labels import NO_EVENT

# Name, colour, key, lead and lag in seconds.
_DEFAULTS = (
    ("Goal", "#16a34a", "g", 10, 15),
    ("Goal attempt", "#0284c7", "a", 8, 4),
    ("Penalty", "#9333ea", "p", 6, 8),
    ("Free kick", "#ea580c", "f", 4, 8),
    ("Corner", "#db2777", "c", 4, 8),
    ("Yellow card", "#eab308", "y", 8, 4),
    ("Red card", "#dc2626", "r", 8, 8),
)

# What other tools call the default types.
_SYNONYMS = {
    "Goal": ("goals", "own goal"),
    "Goal attempt": ("goal attempts", "shot", "shots", "shot on target", "shots on target", "shots off target"),
    "Penalty": ("penalty kick", "penalties"),
    "Free kick": ("direct free kick", "free kicks", "freekick"),
    "Corner": ("corner kick", "corners"),
    "Yellow card": ("yellow cards",),
    "Red card": ("red cards", "yellow >red card"),
}


def event_types(team: Team) -> list[EventType]:
    """Return all of a team's types, retired ones too. A team starts with the defaults."""
    if not (types := list(team.event_types.all())):
        EventType.objects.bulk_create(
            [
                EventType(team=team, position=at, name=name, colour=colour, key=key, lead_seconds=lead, lag_seconds=lag)
                for at, (name, colour, key, lead, lag) in enumerate(_DEFAULTS)
            ],
            ignore_conflicts=True,
        )
        types = list(team.event_types.all())
    return types


def plain_name(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold())).strip() or name


def types_by_plain_name(team: Team) -> dict[str, EventType]:
    own = {plain_name(each.name): each for each in event_types(team)}
    return {
        other: own[plain_name(name)] for name in _SYNONYMS if plain_name(name) in own for other in _SYNONYMS[name]
    } | own


class EventTypeForm(forms.ModelForm[EventType]):
    class Meta:
        model = EventType
        fields = ("name", "colour", "key", "lead_seconds", "lag_seconds", "is_key_moment", "is_retired")
        widgets = {"colour": forms.ColorInput}

    def clean(self) -> dict[str, Any]:
        others = [each for each in event_types(self.instance.team) if each.id != self.instance.id]
        name, key = plain_name(self.cleaned_data.get("name", "")), self.cleaned_data.get("key", "").lower()
        self.cleaned_data["key"] = key
        if name == plain_name(NO_EVENT) or any(name == plain_name(each.name) for each in others):
            self.add_error("name", "This name is taken.")
        holder = next((each for each in others if each.has_button and each.key == key), None)
        if holder and not self.cleaned_data.get("is_retired"):
            self.add_error("key", f"{holder.name} has this key.")
        return self.cleaned_data


@transaction.atomic
def save_event_type(form: EventTypeForm) -> bool:
    """Save a new or changed type, or return False and leave the reasons in the form."""
    if form.is_valid():
        form.save()
    return form.is_valid()


def new_event_type(team: Team, **fields: Any) -> EventType:
    return EventType(team=team, position=len(event_types(team)), **fields)
