"""Agreed events across a team's matches."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.accounts.models import Role, Team
from apps.annotations.consensus import refresh_stale
from apps.annotations.models import Event
from apps.annotations.search import search_events
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.matches.periods import clock_of
from apps.web.access import Request, team_for
from sadc_platform.engine.timeline import format_time

PAGE_SIZE = 50


def _text(placeholder: str) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": placeholder, "aria-label": placeholder})
    return forms.CharField(max_length=200, required=False, widget=widget)


def season_choices(team: Team) -> list[tuple[str, str]]:
    seasons = team.matches.exclude(season="").order_by().values_list("season", "season").distinct()
    # Sorted here, because databases differ in how they order text.
    return [("", "Any season"), *sorted(seasons, reverse=True)]


class SearchForm(forms.Form):
    event_type = forms.ChoiceField(required=False, widget=forms.Select({"aria-label": "Type"}))
    season = forms.ChoiceField(required=False, widget=forms.Select({"aria-label": "Season"}))
    side, player, tag, words = _text("Side"), _text("Player"), _text("Tag"), _text("Any text")

    def __init__(self, team: Team, query: Any) -> None:
        super().__init__(query)
        types = [(each.id, each.name) for each in event_types(team)]
        for name, choices in (("event_type", [("", "Any type"), *types]), ("season", season_choices(team))):
            self.fields[name].choices = choices  # type: ignore[attr-defined]


def _when(event: Event) -> str:
    seconds = event.match.part_starts()[event.part_id] + event.time
    return clock_of(event.match).text(seconds) or format_time(seconds)


@require_safe
@never_cache
def event_search(request: Request, slug: str) -> HttpResponse:
    team = team_for(request, slug, Role.VIEWER)
    refresh_stale(Match.objects.for_user(request.user).filter(team=team), within_seconds=0.2)
    form, events = SearchForm(team, request.GET), Event.objects.for_user(request.user).filter(match__team=team)
    found = search_events(events.agreed(), **form.cleaned_data) if form.is_valid() else events.none()
    page = Paginator(
        found.select_related("event_type").prefetch_related("match__parts", "match__periods"), PAGE_SIZE
    ).get_page(request.GET.get("page"))
    context = {
        "team": team,
        "form": form,
        "page": page,
        "rows": [(event, _when(event)) for event in page],
        "is_filtered": form.has_changed(),
        "can_edit": team.allows(request.user, Role.ANALYST),
    }
    return render(request, "events/_results.html" if request.htmx else "events/search.html", context)
