"""Share a match's stretches out among its fans."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.annotations.coverage import Viewing, viewing_of, viewings_in
from apps.annotations.labelling import labelling_of
from apps.annotations.marks import span_of
from apps.annotations.models import Assignment, Stretch
from apps.annotations.plain_rows import Places
from apps.matches.models import Match
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span, seconds_in, within
from sadc_platform.engine.timeline import format_time
from sadc_platform.locks import take_turn

ABANDONED_AFTER = timedelta(minutes=5)
SHARE_TO_WATCH = 0.9

# Of a fan's stretches in a match, the second and then every fifth is one that an analyst has verified, if there is one.
CHECK_EVERY = 5


@dataclass(frozen=True)
class StretchProgress:
    stretch: Stretch
    span: Span
    viewers: frozenset[str | None]
    working: frozenset[str]


@dataclass(frozen=True)
class Progress:
    stretches: list[StretchProgress]
    viewers_wanted: int

    @property
    def people_at_work(self) -> int:
        return sum(len(each.working) for each in self.stretches)

    @property
    def percent(self) -> int:
        wanted = self.viewers_wanted
        done = sum(wanted if each.stretch.is_verified else min(len(each.viewers), wanted) for each in self.stretches)
        return 100 * done // (wanted * len(self.stretches))


def has_watched(viewing: Viewing, span: Span) -> bool:
    return seconds_in(within(viewing.watched, *span)) >= SHARE_TO_WATCH * (span[1] - span[0])


def at_work(*matches: Match) -> QuerySet[Assignment]:
    since = timezone.now() - ABANDONED_AFTER
    return Assignment.objects.filter(stretch__part__match__in=matches, state=Assignment.State.OPEN, active_at__gt=since)


def progress_of(match: Match) -> Progress:
    match.labelling = labelling_of(match)
    return progress_of_each([match])[0]


def progress_of_each(matches: Sequence[Match]) -> list[Progress]:
    """Make the same number of queries for any number of matches, fetched with their labelling and parts."""
    working, stretches, everyone = defaultdict(set), defaultdict(list), viewings_in(matches)
    for stretch_id, user_id in at_work(*matches).values_list("stretch_id", "user_id"):
        working[stretch_id].add(str(user_id))
    places = Places(matches)
    for stretch in Stretch.objects.filter(part__in=places.parts):
        match_id, offset = places[str(stretch.part_id)]
        stretches[match_id].append((stretch, (offset + stretch.start, offset + stretch.end)))
    progress = []
    for match in matches:
        viewers = _viewers([span for _, span in stretches[match.id]], everyone[match.id])
        by_stretch = [
            StretchProgress(stretch, span, seen_by, frozenset(working[stretch.id] - seen_by))
            for (stretch, span), seen_by in zip(stretches[match.id], viewers, strict=True)
        ]
        progress.append(Progress(by_stretch, match.labelling.viewers_wanted))
    return progress


def _viewers(spans: Sequence[Span], everyone: Mapping[str | None, Viewing]) -> list[frozenset[str | None]]:
    """Return who has watched each of some spans that follow each other. Each is tried only on those they touched."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    touched: list[set[str | None]] = [set() for _ in spans]
    for who, viewing in everyone.items():
        for start, end in viewing.watched:
            for people in touched[bisect_right(ends, start) : bisect_left(starts, end)]:
                people.add(who)
    return [
        frozenset(who for who in people if has_watched(everyone[who], span))
        for span, people in zip(spans, touched, strict=True)
    ]


@transaction.atomic
def next_assignment(match: Match, user: User, *, offer_skipped: bool = True) -> Assignment | None:
    """Return the stretch that someone has in hand, or else the one that most needs them, or None if none does."""
    take_turn(match.team_id)
    theirs = list(Assignment.objects.filter(stretch__part__match=match, user=user).order_by("active_at"))
    if in_hand := next((each for each in theirs if each.state == Assignment.State.OPEN), None):
        in_hand.save(update_fields=["active_at"])
        return in_hand

    progress, had, who = progress_of(match), {each.stretch_id for each in theirs}, str(user.id)
    latest = next(
        (each.span[0] for each in progress.stretches if theirs and each.stretch.id == theirs[-1].stretch_id), 0
    )
    fresh = [each for each in progress.stretches if each.stretch.id not in had and who not in each.viewers]

    def taken(each: StretchProgress) -> int:
        return len(each.viewers | each.working)

    def needs_viewer(each: StretchProgress) -> bool:
        return not each.stretch.is_verified and taken(each) < progress.viewers_wanted and who not in each.viewers

    choices = list(filter(needs_viewer, fresh))
    if choices and len(theirs) % CHECK_EVERY == 1:
        choices = [each for each in fresh if each.stretch.is_verified] or choices
    if not choices and offer_skipped:
        skipped = {each.stretch_id for each in theirs if each.state == Assignment.State.SKIPPED}
        choices = [each for each in progress.stretches if each.stretch.id in skipped and needs_viewer(each)]
    if not choices:
        return None
    # Among equals, carry on from where they were, so that the match makes sense to them.
    best = min(choices, key=lambda each: (taken(each), each.span[0] < latest, each.span[0]))
    return Assignment.objects.update_or_create(
        stretch=best.stretch, user=user, defaults={"state": Assignment.State.OPEN}
    )[0]


def finish(match: Match, assignment: Assignment) -> None:
    """Lock someone's marks and let them see the others'. They must have watched the stretch."""
    span, viewing = span_of(match, assignment), viewing_of(match, assignment.user)
    if not has_watched(viewing, span):
        left = span[1] - span[0] - seconds_in(within(viewing.watched, *span))
        raise BadInputError(
            f"You have not watched {format_time(left + 0.99)} of this stretch. Play the rest, or skip it."
        )
    Assignment.objects.filter(id=assignment.id).update(state=Assignment.State.FINISHED, active_at=timezone.now())


def skip(assignment: Assignment) -> None:
    """Give a stretch back. What was watched and marked still counts."""
    rows = Assignment.objects.filter(id=assignment.id, state=Assignment.State.OPEN)
    rows.update(state=Assignment.State.SKIPPED, active_at=timezone.now())
