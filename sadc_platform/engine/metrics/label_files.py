"""Score one label file against another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.event_names import USUAL_BY_PLAIN_NAME, likely_time, plain_name
from sadc_platform.engine.formats.labels import EVENT, NO_EVENT, REVIEW_TAG, Label, LabelFile
from sadc_platform.engine.formats.periods import to_match_time
from sadc_platform.engine.formats.text import quote
from sadc_platform.engine.metrics.confusion import Confusion
from sadc_platform.engine.metrics.spotting import Spot, Spotted, average_precisions, mean_over_labels
from sadc_platform.engine.spans import merged
from sadc_platform.engine.truth import TrueEvent, Truth, hold_events, window_edges

MOST_HOURS = 10_000

SOCCERNET_CLASSES = (
    *("Penalty", "Kick-off", "Goal", "Substitution", "Offside", "Shots on target", "Shots off target", "Clearance"),
    *("Ball out of play", "Throw-in", "Foul", "Indirect free-kick", "Direct free-kick", "Corner", "Yellow card"),
    *("Red card", "Yellow->red card"),
)

# A file's name, and a half of it if both sides count by halves.
_Recording = tuple[str, int | None]


@dataclass(frozen=True)
class Evaluation:
    windows: Confusion
    by_label: dict[str, dict[str, float]]
    # What the user would not guess about how the rows were read.
    notes: list[str]
    any_type: dict[str, float]
    used_kick_offs: bool


def evaluate_labels(
    truth: LabelFile, predictions: LabelFile, *, window_seconds: int, kick_offs: Sequence[float]
) -> Evaluation:
    true_rows, predicted_rows = list(truth.labels), [row for row in predictions.labels if row.label != NO_EVENT]
    if predictions.recording and len(files := {row.file for row in true_rows}) > 1:
        [wanted] = _partners(files, {predictions.recording}).values()
        true_rows = [row for row in true_rows if row.file == wanted]
    if not true_rows:
        raise BadInputError("The truth has no rows.")
    if is_mixed := len({row.period is None for row in (*true_rows, *predicted_rows)}) > 1:
        true_rows, predicted_rows = to_match_time(true_rows, kick_offs), to_match_time(predicted_rows, kick_offs)
    names = _Names(true_rows, predicted_rows)
    pairs, notes = _paired(true_rows, predicted_rows, {row.file for row in predictions.labels})
    is_partial = any(row.limits_coverage for row in truth.labels)
    quiet_ends = [row.end for row in predictions.labels if row.label == NO_EVENT]
    known_length = max([predictions.duration, *quiet_ends]) if len(pairs) == 1 else 0
    ends = [
        max(known_length, *(max(row.end, row.moment + 1e-3) for row in (*true, *predicted)))
        for true, predicted in pairs
    ]
    if sum(ends) > MOST_HOURS * 3600:
        raise BadInputError(f"These rows span more than {MOST_HOURS:,} hours. Score fewer recordings at a time.")

    if not is_partial and not known_length:
        notes.append("Neither file gives the recordings' lengths, so each is taken to end at its last row.")
    if predictions.duration and predicted_rows and all((row.score or 0) >= DEFAULT_MIN_SCORE for row in predicted_rows):
        notes.append("Average precision also rewards weak moments. To list them, run detect with --min-score 0.")

    confusions, spotted, untyped = [], [], []
    for (true, predicted), end in zip(pairs, ends, strict=True):
        true = [row for row in true if REVIEW_TAG not in row.tags]
        watched = merged((row.start, row.end) for row in true) if is_partial else [(0.0, end)]
        known = Truth(end, tuple(names.event(row) for row in true if row.label != NO_EVENT), tuple(watched))
        guesses = [(names.event(row), 1.0 if row.score is None else row.score) for row in predicted]
        windows = known.windows(window_seconds)
        listed = [event for event, score in guesses if event.is_key and score >= DEFAULT_MIN_SCORE]
        is_predicted = hold_events(window_edges(end, window_seconds), listed)[windows.numbers]
        confusions.append(Confusion.of(windows.is_event, is_predicted))
        is_seen = known.were_watched([event.time for event, _ in guesses])
        seen = [guess for guess, counts in zip(guesses, is_seen, strict=True) if counts]
        sides = ([(event, 1.0) for event in known.events], seen)
        spotted.append(Spotted(*([Spot(event.label, event.time, score) for event, score in side] for side in sides)))
        untyped.append(Spotted(*([Spot(EVENT, at.time, score) for at, score in side if at.is_key] for side in sides)))

    any_type = average_precisions(untyped)
    by_label = any_type if names.is_untyped else average_precisions(spotted)
    if not names.is_untyped and all(plain_name(row.label) != plain_name(EVENT) for row in true_rows):
        # A moment that was given no type is no class of its own.
        by_label.pop(EVENT, None)
    if truth.format == "soccernet" and names.are_as_written:
        by_label = {name: {"loose": 0.0, "tight": 0.0} for name in sorted(SOCCERNET_CLASSES)} | by_label
    return Evaluation(Confusion.total(confusions), by_label, notes + names.notes, mean_over_labels(any_type), is_mixed)


class _Names:
    """Brings the two files' names for events to common ground."""

    def __init__(self, true: Sequence[Label], predicted: Sequence[Label]) -> None:
        ours, theirs = ({plain_name(row.label) for row in rows if row.label != NO_EVENT} for rows in (true, predicted))
        generic = plain_name(EVENT)
        self._spelling = {plain_name(row.label): row.label for row in (*predicted, *true)}
        self._key_names = {generic, *USUAL_BY_PLAIN_NAME}
        self.is_untyped = {generic} in (ours, theirs)
        usual = {plain_name(each.name) for each in USUAL_BY_PLAIN_NAME.values()}
        # "Shots on target" is a "Goal attempt" only to a file that knows no finer name.
        self._uses_usual_names = any(side and side <= {generic, *usual} for side in (ours, theirs))
        self.notes = []
        if not ours & self._key_names:
            self._key_names = {*ours, *theirs}
        elif others := sorted(self._spelling[name] for name in (ours | theirs) - self._key_names):
            listed = ", ".join(map(quote, others[:12])) + (" and others" if others[12:] else "")
            self.notes.append(f"These are not key moments, and make no window an event: {listed}.")

    @property
    def are_as_written(self) -> bool:
        return not (self.is_untyped or self._uses_usual_names)

    def event(self, row: Label) -> TrueEvent:
        name = plain_name(row.label)
        usual = USUAL_BY_PLAIN_NAME.get(name)
        shape = (usual.lead_seconds, usual.lag_seconds) if usual else (1, 1)
        time = likely_time(row.start, row.end, *shape) if row.time is None else row.time
        label = usual.name if usual and self._uses_usual_names else self._spelling[name]
        return TrueEvent(label, time, row.start, row.end, is_key=name in self._key_names)


def _paired(
    true: Sequence[Label], predicted: Sequence[Label], predicted_files: set[str]
) -> tuple[list[tuple[list[Label], list[Label]]], list[str]]:
    """Return each recording's true and predicted rows, and a note on any that had no partner."""
    true_files = {row.file for row in true}
    partners = _partners(true_files, predicted_files)
    recordings = defaultdict[_Recording, tuple[list[Label], list[Label]]](lambda: ([], []))
    for row in true:
        recordings[row.file, row.period][0].append(row)
    for row in predicted:
        if row.file in partners:
            recordings[partners[row.file], row.period][1].append(replace(row, file=partners[row.file]))
    notes = [
        f"{len(files)} of the {side}, such as {quote(min(files))}, {outcome}."
        for files, side, outcome in (
            (predicted_files - partners.keys(), "predictions' recordings", "are not in the truth and were left out"),
            (true_files - set(partners.values()), "truth's recordings", "have no predictions, so all is missed there"),
        )
        if files
    ]
    return list(recordings.values()), notes


def _partners(true_files: set[str], predicted_files: set[str]) -> dict[str, str]:
    """Find each predicted file in the truth: by its name as written, or else without folder, case and suffix."""
    if len(true_files) == len(predicted_files) == 1 and "" in true_files | predicted_files:
        return {min(predicted_files): min(true_files)}
    by_stem = defaultdict(list)
    for file in true_files:
        by_stem[_stem(file)].append(file)
    partners: dict[str, str] = {}
    for file in predicted_files:
        fitting = [file] if file in true_files else by_stem[_stem(file)]
        if len(fitting) > 1:
            raise BadInputError(f"The predictions for {quote(file)} could be for several of the truth's recordings.")
        if fitting:
            partners[file] = fitting[0]
    if predicted_files and not partners:
        ours, theirs = (quote(min(files)) if min(files) else "none" for files in (true_files, predicted_files))
        raise BadInputError(
            f"Rows are paired by file name, and the two files share none: the truth names {ours}"
            f"{' and others' * (len(true_files) > 1)}, and the predictions name {theirs}."
        )
    return partners


def _stem(file: str) -> str:
    return PurePosixPath(file.casefold().replace("\\", "/")).stem
