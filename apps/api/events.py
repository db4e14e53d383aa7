"""Agreed events, and analysts' decisions about them."""

import uuid
from typing import Any

from django.db.models import Q
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Role
from apps.annotations import adjudication
from apps.annotations.consensus import refresh_stale
from apps.annotations.models import Event
from apps.annotations.occurrences import as_sent
from apps.annotations.search import search_events
from apps.api.base import by_id, filter_set, gone
from apps.api.errors import RefusalError
from apps.api.match_shapes import match_reference
from apps.api.matches import analysed
from apps.api.occurrences import (
    Occurrences,
    OccurrenceSerializer,
    SentOccurrenceSerializer,
    changed,
    completed,
    types_of,
)
from apps.matches.models import Match, Part


class EventSerializer(OccurrenceSerializer):
    status = serializers.ChoiceField(Event.Status.choices)
    is_disputed, watchers = serializers.BooleanField(), serializers.IntegerField()
    marks = serializers.ListField(source="mark_ids", child=serializers.UUIDField(), help_text="Those behind it.")


class NewEventSerializer(SentOccurrenceSerializer):
    match = match_reference()


def _searching(label: str) -> Any:
    return filters.CharFilter(method=lambda rows, name, text: search_events(rows, **{name: text}), label=label)


class Events(Occurrences):
    model, serializer_class = Event, EventSerializer
    filterset_class = filter_set(
        "Event",
        None,
        # By its parts, so that the database can still read them in the order of an index.
        team=filters.CharFilter(
            method=lambda rows, _, slug: rows.filter(part__in=Part.objects.filter(match__team__slug=slug).values("id")),
            label="The team's slug",
        ),
        match=by_id("match", "The match's id"),
        type=by_id("event_type", "The event type's id"),
        season=filters.CharFilter("match__season", label="Season"),
        status=filters.ChoiceFilter(choices=Event.Status.choices, label="Without it, those agreed or accepted"),
        is_disputed=filters.TypedChoiceFilter(
            choices=[(each, each) for each in ("true", "false")],
            coerce="true".__eq__,
            label="Whether it needs an analyst's decision",
        ),
        side=_searching("Part of its side"),
        player=_searching("Part of its player"),
        tag=_searching("One of its tags"),
        words=_searching("Words anywhere in it"),
    )

    def rows(self, role: Role) -> Any:
        """Only analysts see what was outvoted or rejected."""
        events = Event.objects.filter(part__in=Part.objects.for_user(self.user, role).values("id"))
        asked = self.request.query_params
        if self.action == "list" and not asked.get("status") and asked.get("is_disputed") != "true":
            return events.agreed()
        judged = Q(match__in=Match.objects.for_user(self.user, Role.ANALYST).values("id"))
        return events.filter(Q(status__in=Event.COUNTING) | judged)

    def filter_queryset(self, queryset: Any) -> Any:
        narrowed = super().filter_queryset(queryset)
        if self.action == "list" and (match_id := self.request.query_params.get("match", "").strip()):
            # Across matches, the sweeper keeps the vote within about ten seconds of the marks.
            refresh_stale(Match.objects.for_user(self.user).filter(id=uuid.UUID(match_id)), within_seconds=0)
        return narrowed

    @extend_schema(request=NewEventSerializer)
    def create(self, request: Request) -> Response:
        """Add an event as an analyst's decision."""
        sent = self.sent(NewEventSerializer)
        match, event = analysed(sent.pop("match")), Event()
        adjudication.accept(match, event.id, completed(sent, types_of(match)), by=self.user)
        return self.shown(event, 201)

    @extend_schema(request=SentOccurrenceSerializer)
    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change an agreed or accepted event. It is then accepted, so that the vote no longer moves it."""
        if (event := self.get_object()).status not in Event.COUNTING:
            raise RefusalError(409, "not_accepted", f"This event is {event.status}. Accept it before changing it.")
        return self._accept(event, self.sent(SentOccurrenceSerializer))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, **_: Any) -> Response:
        """Accept an event, whatever the vote says."""
        return self._accept(self.get_object(), {})

    def _accept(self, event: Event, changes: dict[str, Any]) -> Response:
        match, before = event.match, as_sent(event, event.match.part_starts())
        adjudication.accept(match, event.id, changed(before, changes, match), by=self.user)
        return self.shown(event)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def reject(self, request: Request, **_: Any) -> Response:
        """Reject an event, whatever the vote says."""
        event = self.get_object()
        adjudication.reject(event.match, event.id, by=self.user)
        return self.shown(event)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def reopen(self, request: Request, **_: Any) -> Response:
        """Take a decision back, and leave the event to the vote."""
        event = self.get_object()
        adjudication.reopen(event.match, event.id, by=self.user)
        return gone()
