"""Work out what a label file would do, without doing it. The preview shows this, and the import follows it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from apps.accounts.models import Team
from apps.annotations.models import LabelImport
from apps.annotations.occurrences import LONGEST_NAME, LONGEST_NOTE, MOST_TAGS
from apps.jobs.models import Status
from apps.matches.event_types import event_types, types_by_plain_name
from apps.matches.files import local_path
from apps.matches.models import EventType, Match, MatchQuerySet
from apps.matches.periods import kick_offs
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.event_names import plain_name
from sadc_platform.engine.formats.labels import NO_EVENT, BadRow, Label
from sadc_platform.engine.formats.registry import read_labels
from sadc_platform.engine.formats.times import parse_time
from sadc_platform.engine.spans import Span
from sadc_platform.engine.timeline import format_time

NEW_TYPE, LEAVE_OUT = "new", "out"
COVERS_MATCH, COVERS_ROWS = "match", "rows"

MOST_NAMES = 300
MOST_ROWS_A_MATCH = 20_000
MOST_PREDICTIONS = 100_000
BAD_ROWS_SHOWN = 200


@dataclass
class Group:
    """The rows about one recording, or about one half of it."""

    file: str
    period: int | None
    labels: list[Label] = field(default_factory=list)
    rows: int = 0
    match: Match | None = None
    # Where the rows are about one file of a match that has several: where that file lies in the match.
    within: Span | None = None
    is_left_out: bool = False
    offset_text: str = ""
    offset: float = 0.0
    problem: str = ""

    @property
    def key(self) -> str:
        return f"{self.period or ''}:{self.file}"

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.file, f"half {self.period}" if self.period else ""])) or "All rows"


@dataclass
class Name:
    text: str
    rows: int
    choice: str
    event_type: EventType | None


@dataclass
class Plan:
    """One that has been stored has its groups' counts but not their labels, and only the bad rows that are shown."""

    format: str
    groups: list[Group]
    names: dict[str, Name]
    bad_rows: list[BadRow]
    bad_row_count: int
    has_no_event_rows: bool
    covers: str
    skips_bad_rows: bool
    predictions: int
    matches: list[Match]

    @property
    def obstacle(self) -> str:
        """Say why the import cannot go ahead, if it cannot."""
        if group := next((group for group in self.groups if group.problem), None):
            return f"{group.title}: {group.problem}"
        if self.bad_rows and not self.skips_bad_rows:
            listed = "; ".join(f"{row.place}: {row.cause.rstrip('.')}" for row in self.bad_rows[:3])
            return f"Rows that cannot be used: {self.bad_row_count}. {listed}."
        return "" if any(group.match and group.rows for group in self.groups) else "There is nothing to import."

    def follows(self, choices: Mapping[str, Any]) -> bool:
        """Say whether some choices only repeat what it would do anyway."""
        pinned = self.as_choices()
        return all(
            choice.items() <= pinned[name].items() if isinstance(choice, dict) else choice in ("", pinned[name])
            for name, choice in choices.items()
            if name in pinned
        )

    def as_choices(self) -> dict[str, Any]:
        """Pin every suggestion down, so that the import does just what the preview showed."""
        return {
            "matches": {group.key: str(group.match.id) if group.match else LEAVE_OUT for group in self.groups},
            "offsets": {group.key: group.offset_text for group in self.groups},
            "types": {key: name.choice for key, name in self.names.items()},
            "covers": self.covers,
            "skips_bad_rows": self.skips_bad_rows,
        }


def importable_matches(team: Team) -> MatchQuerySet:
    return Match.objects.filter(team=team, job__status=Status.DONE)


def plan_import(label_import: LabelImport) -> Plan:
    """Read the file, and apply the importer's choices over our suggestions."""
    found, choices = read_labels(local_path(label_import.file.name)), label_import.choices
    groups: dict[tuple[str, int | None], Group] = {}
    for label in found.labels:
        if (key := (label.file, label.period)) not in groups:
            groups[key] = Group(*key)
        groups[key].labels.append(label)
    matches = list(importable_matches(label_import.team).prefetch_related("parts"))
    finder, bad_rows = _MatchFinder(matches, label_import), list(found.bad_rows)
    ordered = sorted(groups.values(), key=lambda group: (group.file, group.period or 0))
    for number, group in enumerate(ordered):
        finder.choose(group, is_only_file=ordered[0].file == ordered[-1].file)
        if group.match:
            _place_in_match(group, group.match, choices, ordered[max(number - 4, 0) : number])
        if group.match and not group.problem:
            bad_rows += _drop_unusable(group, group.match)
        group.rows = len(group.labels)

    predictions = sum(label.score is not None for label in found.labels)
    if predictions > MOST_PREDICTIONS:
        raise BadInputError(f"The file holds {predictions:,} predictions, and the limit is {MOST_PREDICTIONS:,}.")
    has_no_event_rows = any(label.limits_coverage for label in found.labels)
    return Plan(
        format=found.format,
        groups=ordered,
        names=_names(found.labels, label_import),
        bad_rows=bad_rows,
        bad_row_count=len(bad_rows),
        has_no_event_rows=has_no_event_rows,
        covers=COVERS_ROWS if has_no_event_rows or choices.get("covers") == COVERS_ROWS else COVERS_MATCH,
        skips_bad_rows=bool(choices.get("skips_bad_rows")),
        predictions=predictions,
        matches=matches,
    )


def _file_name(text: str) -> PurePosixPath:
    return PurePosixPath(PurePosixPath(text.casefold().replace("\\", "/")).name)


class _MatchFinder:
    def __init__(self, matches: Sequence[Match], label_import: LabelImport) -> None:
        self._choices, self._own_name = label_import.choices, label_import.file_name
        self._is_previewed = label_import.created_by_id is not None
        self._by_id = {str(match.id): match for match in matches}
        self._near = dict.fromkeys(self._by_id[each] for each in self._choices.get("near", ()) if each in self._by_id)
        self._by_name: defaultdict[tuple[str, str], list[Match]] = defaultdict(list)
        for match in matches:
            own = [part.file_name for part in match.parts.all()]
            names = map(_file_name, [match.file_name, *own] if len(own) > 1 else own)
            keys = {key for name in names for key in (("name", name.name), ("stem", plain_name(name.stem)))}
            for key in (*keys, ("title", plain_name(match.title))):
                self._by_name[key].append(match)

    def choose(self, group: Group, *, is_only_file: bool) -> None:
        chosen = self._choices.get("matches", {}).get(group.key)
        group.is_left_out = chosen == LEAVE_OUT
        if not group.is_left_out:
            fitting = (
                [self._by_id[chosen]] if chosen in self._by_id else [] if chosen else self._fitting(group, is_only_file)
            )
            if len(fitting) == 1:
                group.match, group.within = fitting[0], self._part_named(group, fitting[0])
            elif self._choices.get("skips_unmatched"):
                group.is_left_out = True
            else:
                group.problem = "Several matches have this name." if fitting else "No analysed match has this name."

    def _part_named(self, group: Group, match: Match) -> Span | None:
        parts, name = list(match.parts.all()), _file_name(group.file or self._own_name)
        tests: list[Callable[[PurePosixPath], bool]] = [
            lambda own: own.name == name.name,
            lambda own: plain_name(own.stem) in (plain_name(name.stem), plain_name(name.name)),
            lambda own: own.name.startswith(f"{group.period}_"),
        ]
        for test in tests if len(parts) > 1 else ():
            for part, start in zip(parts, match.timeline().part_starts, strict=True):
                if test(_file_name(part.file_name)):
                    return start, start + part.duration
        return None

    def _fitting(self, group: Group, is_only_file: bool) -> list[Match]:
        if by_id := self._by_id.get(group.file.partition("/")[0]):
            return [by_id]
        name = _file_name(group.file or self._own_name)
        stem, whole = plain_name(name.stem), plain_name(name.name)
        keys = (("name", name.name), ("stem", stem), ("stem", whole), ("title", stem), ("title", whole))
        named = next((self._by_name[key] for key in keys if key in self._by_name), [])
        if named:
            return [match for match in named if match in self._near] or named
        # SoccerNet keeps each half beside its labels, as 1_720p.mkv and 2_720p.mkv.
        halves = [
            match
            for match in (self._near if group.period else ())
            if any(part.file_name.startswith(f"{group.period}_") for part in match.parts.all())
        ]
        # A name that fits no match is overruled only where a person will see the suggestion.
        may_guess = not group.file or (self._is_previewed and is_only_file)
        return halves or (list(self._near) if may_guess and len(self._near) == 1 else [])


def _place_in_match(group: Group, match: Match, choices: dict[str, Any], earlier: Sequence[Group]) -> None:
    """Find where the group's zero lies in the match. A second half's is never guessed."""
    before = [each for each in earlier if each.match == match and each.file == group.file and each.period]
    before = [each for each in before if each.within == group.within]
    text = choices.get("offsets", {}).get(group.key, "")
    if not text and group.period and not group.within:
        known = choices.get("kick_offs") or kick_offs(match)
        if len(known) >= max(group.period, 2):
            whole, fraction = divmod(round(known[group.period - 1], 3), 1)
            text = format_time(whole) + f"{fraction:.3f}"[1:].rstrip("0").rstrip(".")
    if not text and before:
        group.problem = "Give the time at which this half kicks off in the recording."
        return
    group.offset_text = text
    try:
        group.offset = (parse_time(text) if text else 0.0) + (group.within[0] if group.within else 0.0)
    except BadInputError as error:
        group.problem = str(error)
    if not group.problem and not (before[-1].offset if before else -1) < group.offset < match.duration:
        group.problem = (
            f"It must kick off after the half before and before the match ends, at {format_time(match.duration)}."
        )
    if group.file != match.file_name and sorted(group.file.split(" + ")) == sorted(match.file_name.split(" + ")):
        group.problem = "The match's files were in another order when this was exported. Put them in that order first."
    if len(group.labels) > MOST_ROWS_A_MATCH:
        group.problem = f"It has {len(group.labels):,} rows, and one match takes {MOST_ROWS_A_MATCH:,}."


def _drop_unusable(group: Group, match: Match) -> list[BadRow]:
    """Move the group's rows into match time, and return those that do not fit."""
    kept, bad_rows, offset = [], [], group.offset
    for label in group.labels:
        if offset:
            time = None if label.time is None else label.time + offset
            label = replace(label, start=label.start + offset, end=label.end + offset, time=time)
        if group.within and label.end > group.within[1] >= label.start:
            label = replace(label, end=group.within[1])
        if cause := _fault(label, match, group.within[1] if group.within else match.duration):
            bad_rows.append(BadRow(label.place, cause))
        else:
            kept.append(label)
    group.labels = kept
    return bad_rows


def _fault(label: Label, match: Match, end: float) -> str:
    # Beyond the match, a `No event` row covers nothing. Beyond one of its files, it would cover the next.
    if label.start > end and (label.label != NO_EVENT or end < match.duration):
        what = f"“{match.title}”" if end >= match.duration else f"its file in “{match.title}”"
        return f"It starts at {format_time(label.start)}, and {what} ends at {format_time(end)}."
    if len(label.label) > 100:
        return "Its name is longer than 100 characters."
    if len(label.note) > LONGEST_NOTE or len(label.tags) > MOST_TAGS:
        return f"A note takes {LONGEST_NOTE} characters, and an event {MOST_TAGS} tags."
    if max(map(len, (label.side, label.player, *label.tags))) > LONGEST_NAME:
        return f"A side, player or tag takes {LONGEST_NAME} characters."
    return ""


def _names(labels: Sequence[Label], label_import: LabelImport) -> dict[str, Name]:
    spellings = Counter(label.label for label in labels if label.label != NO_EVENT and label.score is None)
    known = types_by_plain_name(label_import.team)
    by_id = {str(each.id): each for each in event_types(label_import.team)}
    names: dict[str, Name] = {}
    for text, rows in spellings.most_common():
        if (key := plain_name(text)) not in names:
            choice = label_import.choices.get("types", {}).get(key)
            if choice != LEAVE_OUT and choice not in by_id:
                is_offered = key in known and (choice != NEW_TYPE or plain_name(known[key].name) == key)
                choice = str(known[key].id) if is_offered else NEW_TYPE
            names[key] = Name(text, 0, choice, by_id.get(choice))
        names[key].rows += rows
        if len(names) > MOST_NAMES:
            raise BadInputError(f"The file has over {MOST_NAMES} different event names. Check which column holds them.")
    return names
