"""Mend a window's label from a report. Each mend is an analyst's decision on the match, and no dataset changes."""

import uuid
from typing import Any

from django.db import transaction

from apps.accounts.models import User
from apps.annotations import adjudication
from apps.annotations.consensus import refresh_events
from apps.annotations.occurrences import as_sent
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.training.models import ReportMatch
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span
from sadc_platform.engine.truth import window_edges


def add_missed_event(row: ReportMatch, window: int, type_id: uuid.UUID, time: float, *, by: User) -> None:
    match, (start, end) = _match_and_span(row, window)
    event_type = next((each for each in event_types(match.team) if each.id == type_id and each.is_key_moment), None)
    if event_type is None:
        raise BadInputError("Choose a type of event that counts as a key moment.")
    time = min(max(time, start), end - 0.01)
    refresh_events(match)
    if not any(start <= sent["time"] < end and sent["type"] == type_id for sent in _key_events(match)):
        # The edges stay inside the window, because only this window was judged.
        edges = {"start": max(time - event_type.lead_seconds, start), "end": min(time + event_type.lag_seconds, end)}
        adjudication.accept(match, uuid.uuid4(), {"type": type_id, "time": time, **edges}, by=by)


def clear_window(row: ReportMatch, window: int, *, by: User) -> None:
    """Reject the key moments in a window. One that only reaches into it from next door is shortened instead."""
    match, (start, end) = _match_and_span(row, window)
    refresh_events(match)
    is_last = window == len(row.observed) - 1
    with transaction.atomic():
        for sent in _key_events(match):
            if start <= sent["time"] and (sent["time"] < end or is_last):
                adjudication.reject(match, sent["id"], by=by)
            elif sent["start"] < end and sent["end"] > start:
                edge = {"end": start} if sent["time"] < start else {"start": end}
                adjudication.accept(match, sent["id"], sent | edge, by=by)


def _key_events(match: Match) -> list[dict[str, Any]]:
    starts = match.part_starts()
    return [as_sent(event, starts) for event in match.events.agreed().filter(event_type__is_key_moment=True)]


def _match_and_span(row: ReportMatch, window: int) -> tuple[Match, Span]:
    match = row.member.match
    if match is None or match.layout() != row.member.layout:
        raise BadInputError("This match has been deleted or rearranged since the report was made.")
    if not 0 <= window < len(row.observed):
        raise BadInputError("The match has no such window.")
    start, end = window_edges(match.duration, row.report.window_seconds)[window].tolist()
    return match, (start, end)
