"""A team's event types."""

from typing import Any

from django import forms
from django.db import transaction

from apps.accounts.models import Team
from apps.matches.models import EventType
from sadc_platform.engine.event_names import USUAL_TYPES, plain_name
from sadc_platform.engine.formats.labels import NO_EVENT
from sadc_platform.locks import take_turn

_USUAL_FIELDS = ("name", "colour", "key", "lead_seconds", "lag_seconds")


def event_types(team: Team) -> list[EventType]:
    """Return all of a team's types, retired ones too. A team starts with the defaults."""
    if not (types := list(team.event_types.all())):
        EventType.objects.bulk_create(
            [
                EventType(team=team, position=at, **{name: getattr(usual, name) for name in _USUAL_FIELDS})
                for at, usual in enumerate(USUAL_TYPES)
            ],
            ignore_conflicts=True,
        )
        types = list(team.event_types.all())
    return types


def types_by_plain_name(team: Team) -> dict[str, EventType]:
    own = {plain_name(each.name): each for each in event_types(team)}
    synonyms = {other: plain_name(usual.name) for usual in USUAL_TYPES for other in usual.synonyms}
    return {other: own[name] for other, name in synonyms.items() if name in own} | own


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
    take_turn(form.instance.team_id)
    if form.is_valid():
        form.save()
    return form.is_valid()


def new_event_type(team: Team, **fields: Any) -> EventType:
    return EventType(team=team, position=len(event_types(team)), **fields)
