"""The form that says which moments and events a reel should draw on."""

from typing import Any

from django import forms

from apps.accounts.models import Team
from apps.forms import valid
from apps.highlights.choosing import BOTH, EVENTS, MOMENTS, Wanted
from apps.jobs.models import Status
from apps.matches.event_types import event_types
from apps.web.events import season_choices

LENGTHS = [(30, "30 seconds"), (60, "1 minute"), *((60 * each, f"{each} minutes") for each in (2, 3, 5, 10, 20, 30))]
SEARCH_FIELDS = ("side", "player", "tag", "words")


class ChoiceForm(forms.Form):
    source = forms.ChoiceField(
        label="Start from",
        choices=[
            (BOTH, "Agreed events and the detector's moments"),
            (EVENTS, "Agreed events"),
            (MOMENTS, "The detector's moments"),
        ],
        required=False,
    )
    side = forms.CharField(max_length=200, required=False)
    player = forms.CharField(max_length=200, required=False)
    tag = forms.CharField(max_length=200, required=False)
    words = forms.CharField(label="Any text", max_length=200, required=False)

    def __init__(self, team: Team, data: Any = None) -> None:
        super().__init__(data)
        matches = team.matches.filter(job__status=Status.DONE)
        self._types = {str(each.id): each for each in event_types(team)}
        types = [(key, each.name) for key, each in self._types.items() if each.is_key_moment or not each.is_retired]
        self.fields["match"] = match = forms.ModelChoiceField(matches, empty_label="All matches", required=False)
        match.widget.choices = [("", "All matches"), *matches.values_list("id", "title")]
        self.fields["season"] = forms.ChoiceField(choices=season_choices(team), required=False)
        self.fields["event_type"] = forms.MultipleChoiceField(
            choices=[("", ""), *((key, "") for key in self._types)], required=False
        )
        self.types = types

    def wanted(self) -> Wanted:
        values = valid(self)
        return Wanted(
            source=values["source"] or BOTH,
            match=values["match"],
            season=values["season"],
            types=[self._types[key] for key in values["event_type"] if key],
            search={name: values[name] for name in SEARCH_FIELDS},
        )


class NewReelForm(forms.Form):
    length_seconds = forms.IntegerField(label="At most", initial=180, widget=forms.Select(choices=LENGTHS))
    title = forms.CharField(label="Title (optional)", max_length=200, required=False)
