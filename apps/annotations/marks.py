"""Save what someone marks and watches. Sending the same again, or late, changes nothing."""

import math
from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.annotations.coverage import add_coverage
from apps.annotations.labelling import note_change
from apps.annotations.models import TIMES, Assignment, Mark, Source
from apps.annotations.occurrences import MOST_AT_ONCE, OccurrenceForm, checked_batch, cleaned, fill
from apps.matches.event_types import event_types
from apps.matches.models import Match
from apps.matches.retiming import Retiming
from sadc_platform.engine.errors import BadFieldError, BadInputError
from sadc_platform.engine.spans import Span, within
from sadc_platform.locks import share_turn

MOST_MARKS_IN_A_STRETCH = 500


class MarkForm(OccurrenceForm):
    id = forms.UUIDField()
    version = forms.IntegerField(min_value=1, max_value=2**53)
    deleted = forms.BooleanField(required=False)


def span_of(match: Match, assignment: Assignment | None) -> Span:
    if assignment is None:
        return 0, match.duration
    offset = match.part_starts()[assignment.stretch.part_id]
    return offset + assignment.stretch.start, offset + assignment.stretch.end


def save_work(
    match: Match, user: User, assignment: Assignment | None, *, marks: object, watched: object, layout: str = ""
) -> dict[str, BadInputError]:
    """Store marks and watched spans, and return the cause for each mark that was refused. The others are kept."""
    span, is_trusted = span_of(match, assignment), match.team.allows(user, Role.ANALYST)
    retiming = Retiming(match, layout)
    spans = within(retiming.spans(_checked_spans(watched)), *span)
    marks = checked_batch("marks", marks)
    types = {each.id: each for each in event_types(match.team)} if marks else {}

    # All checking is done first, so that the database is locked only for the writing.
    refused, rows = {}, []
    for sent in marks:
        try:
            values = cleaned(MarkForm, sent)
            shift = retiming.shift_at(values["time"])
            values |= {name: values[name] + shift for name in TIMES}
            row = Mark(id=values["id"], version=values["version"], is_deleted=values["deleted"])
            row.user, row.source, row.is_trusted, row.assignment = user, Source.WATCHING, is_trusted, assignment
            fill(row, values, match, types, span)
            rows.append(row)
        except BadInputError as error:
            refused[str(sent.get("id"))] = error

    with transaction.atomic():
        share_turn(match.team_id, user.id)
        is_locked = assignment is not None and not _keep_alive(assignment)
        has_changed = False
        for row in rows:
            try:
                has_changed |= _store(row, match, is_locked=is_locked)
            except BadInputError as error:
                refused[str(row.id)] = error
        if not is_locked:
            has_changed |= add_coverage(match, user, spans, source=Source.WATCHING, is_trusted=is_trusted)
        if has_changed:
            note_change(match)
    return refused


def _checked_spans(watched: Any) -> list[Sequence[float]]:
    def is_span(span: object) -> bool:
        return isinstance(span, list) and len(span) == 2 and all(_is_seconds(at) for at in span)

    if not isinstance(watched, list) or len(watched) > MOST_AT_ONCE or not all(map(is_span, watched)):
        raise BadFieldError("watched", f"Send a list of at most {MOST_AT_ONCE} pairs of seconds.")
    return watched


def _is_seconds(value: object) -> bool:
    return isinstance(value, int | float) and -math.inf < value < 1e9


def _keep_alive(assignment: Assignment) -> bool:
    """Note that its holder is still at work, unless they have finished and seen the others' marks."""
    unfinished = Assignment.objects.filter(id=assignment.id).exclude(state=Assignment.State.FINISHED)
    return bool(unfinished.update(active_at=timezone.now()))


def _store(row: Mark, match: Match, *, is_locked: bool) -> bool:
    stored = Mark.objects.filter(id=row.id).first()
    if stored and (stored.user_id != row.user_id or stored.part_id not in match.part_starts()):
        raise BadFieldError("id", "This id is taken.")
    if stored and stored.version >= row.version:
        return False
    if is_locked or (stored and not row.is_trusted and stored.assignment_id not in (None, row.assignment_id)):
        raise BadInputError("The stretch is finished, so its marks can no longer be changed.")
    if not stored and row.assignment and row.assignment.marks.count() >= MOST_MARKS_IN_A_STRETCH:
        raise BadInputError(f"A stretch takes at most {MOST_MARKS_IN_A_STRETCH} marks from one person.")
    row.save(force_insert=not stored, force_update=bool(stored))
    return True
