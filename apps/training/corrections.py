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
from apps.training.labelled import current_truths
from apps.training.models import ReportMatch
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span, without
from sadc_platform.engine.timeline import format_time
from sadc_platform.engine.truth import window_edges
from sadc_platform.locks import take_turn


def correct_window(row: ReportMatch, window: int, type_id: uuid.UUID | None, time: float, *, by: User) -> None:
    """Say that an event of a type happened at a time in a window, or with no type that nothing did."""
    if type_id:
        _add_missed_event(row, window, type_id, time, by=by)
    else:
        _clear_window(row, window, by=by)


def _add_missed_event(row: ReportMatch, window: int, type_id: uuid.UUID, time: float, *, by: User) -> None:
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


def _clear_window(row: ReportMatch, window: int, *, by: User) -> None:
    """Reject the key moments in a window. One that only reaches into it from next door is shortened instead."""
    match, (start, end) = _match_and_span(row, window)
    refresh_events(match)
    is_last = window == len(row.observed) - 1
    rough = {(each.label, each.time) for each in current_truths([match])[match.id].events if each.is_rough}
    with transaction.atomic():
        take_turn(match.team_id)
        for sent in _key_events(match):
            if sent["end"] < start or (sent["start"] >= end and not is_last):
                continue
            if (sent["name"], round(sent["time"], 3)) in rough:
                _cut_out(match, sent, (start, end), by)
            elif start <= sent["time"] and (sent["time"] < end or is_last):
                adjudication.reject(match, sent["id"], by=by)
            elif sent["end"] > start:
                edge = {"end": start} if sent["time"] < start else {"start": end}
                adjudication.accept(match, sent["id"], sent | edge, by=by)


def _cut_out(match: Match, sent: dict[str, Any], window: Span, by: User) -> None:
    """Take a window out of a label that gives only a span. Its time is a guess, and does not say where it belongs."""
    rest = without([(sent["start"], sent["end"])], [window])
    holds_time = window[0] <= sent["time"] < window[1]
    kept = [
        span for span in rest if span[1] - span[0] >= (window[1] - window[0]) / 2 or span[0] <= sent["time"] < span[1]
    ]
    if len(kept) > 1:
        raise BadInputError(
            f"This window is the middle of one label, {sent['name']} from {format_time(sent['start'])} to "
            f"{format_time(sent['end'])}. Change that label on the match's Adjudicate tab."
        )
    if not kept:
        adjudication.reject(match, sent["id"], by=by)
    elif kept != [(sent["start"], sent["end"])]:
        [(start, end)] = kept
        time = (start + end) / 2 if holds_time else sent["time"]
        adjudication.accept(match, sent["id"], sent | {"start": start, "end": end, "time": time}, by=by)


def _key_events(match: Match) -> list[dict[str, Any]]:
    starts = match.part_starts()
    events = match.events.agreed().filter(event_type__is_key_moment=True).select_related("event_type")
    return [as_sent(event, starts) | {"name": event.event_type.name} for event in events]


def _match_and_span(row: ReportMatch, window: int) -> tuple[Match, Span]:
    match = row.member.match
    if match is None or match.layout() != row.member.layout:
        raise BadInputError("This match has been deleted or rearranged since the report was made.")
    if not 0 <= window < len(row.observed):
        raise BadInputError("The match has no such window.")
    start, end = window_edges(match.duration, row.report.window_seconds)[window].tolist()
    return match, (start, end)
