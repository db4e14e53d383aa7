"""Turn a plan into the rows that a match does not have yet."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from apps.annotations.coverage import by_part
from apps.annotations.importing.plan import COVERS_ROWS, LEAVE_OUT, Group, Plan
from apps.annotations.importing.present import Present
from apps.annotations.models import Coverage, LabelImport, Mark, Source
from apps.annotations.occurrences import place
from apps.detection.services import detectors_of, load_detection
from apps.matches.models import EventType, Match
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.event_names import likely_time, plain_name
from sadc_platform.engine.formats.labels import NO_EVENT, ONLY_ROWS_TAG, REVIEW_TAG, Label
from sadc_platform.engine.spans import Span


@dataclass
class NewRows:
    match: Match
    marks: list[Mark] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    detection: Detection | None = None
    kick_offs: list[float] = field(default_factory=list)
    added: int = 0
    already_there: int = 0


def new_rows(plan: Plan, label_import: LabelImport, types: Mapping[str, EventType]) -> Iterator[NewRows]:
    by_match = defaultdict(list)
    for group in plan.groups:
        if group.match:
            by_match[group.match].append(group)
    half_left_out = {group.file for group in plan.groups if group.period and not group.match}
    for match, groups in by_match.items():
        rows = NewRows(match)
        labels = list(dict.fromkeys(label for group in groups for label in group.labels))
        if by_people := [label for label in labels if label.score is None]:
            wanted = [
                each
                for each in by_people
                if each.label != NO_EVENT and plan.names[plain_name(each.label)].choice != LEAVE_OUT
            ]
            marks = [_mark(label, types[plain_name(label.label)], match, label_import) for label in wanted]
            covered = [span for group in groups for span in _covered(group, match, plan, group.file in half_left_out)]
            reviewed = [(label.start, label.end) for label in by_people if REVIEW_TAG in label.tags]
            _add_labels(rows, marks, {Source.IMPORT: covered, Source.REVIEW: reviewed}, label_import)
        if predicted := [label for label in labels if label.score is not None]:
            _add_predictions(rows, predicted, label_import)
        if len(groups) > 1 and [group.period for group in groups] == list(range(1, len(groups) + 1)):
            rows.kick_offs = [group.offset for group in groups]
        yield rows


def _add_labels(
    rows: NewRows, marks: list[Mark], covered: Mapping[Source, list[Span]], label_import: LabelImport
) -> None:
    """A file that says anything new is kept whole, so that it still holds when another is removed."""
    match, present = rows.match, Present(rows.match)
    marks = [mark for mark in marks if not present.says_more_than(mark)]
    new = sum(not present.holds(mark) for mark in marks)
    rows.added += new
    rows.already_there += len(marks) - new
    if new or not present.covers(covered[Source.IMPORT], covered[Source.REVIEW]):
        rows.marks = marks
        rows.coverage = [
            Coverage(part=part, label_import=label_import, source=source, is_trusted=True, spans=inside)
            for source, spans in covered.items()
            for part, inside in by_part(match, spans)
        ]


def _mark(label: Label, event_type: EventType, match: Match, label_import: LabelImport) -> Mark:
    mark = Mark(label_import=label_import, source=Source.IMPORT, is_trusted=True, event_type=event_type)
    lead, lag = event_type.lead_seconds, event_type.lag_seconds
    start, end = label.start, min(label.end, match.duration)
    if label.start == label.end:
        time, start, end = start, start - lead, start + lag
    elif label.time is not None:
        time = min(max(label.time, start), end)
    else:
        time, mark.is_rough = likely_time(start, end, lead, lag), True
    place(mark, match, time, start, end)
    mark.side, mark.player, mark.note = label.side, label.player, label.note
    mark.tags = [tag for tag in label.tags if tag not in (REVIEW_TAG, ONLY_ROWS_TAG)]
    return mark


def _covered(group: Group, match: Match, plan: Plan, is_half_left_out: bool) -> list[Span]:
    if plan.covers == COVERS_ROWS:
        return [(label.start, label.end) for label in group.labels if REVIEW_TAG not in label.tags]
    if group.within:
        return [group.within]
    if is_half_left_out:
        return [(group.offset, max((label.end for label in group.labels), default=0))]
    return [(0, match.duration)]


def _add_predictions(rows: NewRows, labels: Sequence[Label], label_import: LabelImport) -> None:
    match = rows.match
    moments = [
        Moment(label.start if label.time is None else label.time, label.start, label.end, label.score or 0, label.label)
        for label in labels
    ]

    def essence(some: Sequence[Moment]) -> list[tuple[str, float, float]]:
        return sorted((moment.label, round(moment.time, 2), round(moment.score, 4)) for moment in some)

    if any(essence(load_detection(match, other).moments) == essence(moments) for other in detectors_of(match)):
        rows.already_there += len(moments)
        return
    rows.added += len(moments)
    scores = np.zeros(math.ceil(match.duration), np.float32)
    seconds = np.minimum([int(moment.time) for moment in moments], len(scores) - 1)
    np.maximum.at(scores, seconds, [moment.score for moment in moments])
    rows.detection = Detection(label_import.detector, match.duration, scores, tuple(moments), ())
