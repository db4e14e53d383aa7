"""Begin, open and close the labelling of a match."""

from itertools import pairwise

from django.db import transaction
from django.db.models import F, Q

from apps.accounts.models import Role, Team, User
from apps.annotations.models import Labelling, Stretch
from apps.jobs.models import Status
from apps.matches.models import Match, MatchQuerySet, Part
from sadc_platform.engine.errors import BadInputError
from sadc_platform.locks import take_turn

STRETCH_SECONDS = 180
MOST_VIEWERS_WANTED = 20


def matches_to_annotate(user: User, *, or_role: Role = Role.ANALYST) -> MatchQuerySet:
    """Return the matches that are open to this person as a fan, and all those in which they have `or_role`."""
    is_theirs = Q(labelling__is_open=True) | Q(team__in=Team.objects.for_user(user, or_role))
    return Match.objects.for_user(user, Role.FAN).filter(is_theirs)


def labelling_of(match: Match) -> Labelling:
    """Return a match's labelling, cutting the match into stretches the first time."""
    if labelling := Labelling.objects.filter(match=match).first():
        return labelling
    if match.job.status != Status.DONE:
        raise BadInputError("The match has not been analysed yet.")
    with transaction.atomic():
        take_turn(match.team_id)
        labelling, is_new = Labelling.objects.get_or_create(match=match)
        if is_new:
            cut_into_stretches(match)
    return labelling


def cut_into_stretches(match: Match) -> None:
    """Cut each part that has no stretches yet."""
    for part in Part.objects.filter(match=match, stretches=None):
        count = max(round(part.duration / STRETCH_SECONDS), 1)
        edges = [*(round(part.duration * number / count) for number in range(count)), part.duration]
        Stretch.objects.bulk_create(Stretch(part=part, start=start, end=end) for start, end in pairwise(edges))


def open_to_fans(match: Match, *, viewers_wanted: int) -> None:
    if not 1 <= viewers_wanted <= MOST_VIEWERS_WANTED:
        raise BadInputError(f"Each stretch can be seen by 1 to {MOST_VIEWERS_WANTED} fans.")
    Labelling.objects.filter(pk=labelling_of(match).pk).update(is_open=True, viewers_wanted=viewers_wanted)


def close_to_fans(match: Match) -> None:
    Labelling.objects.filter(match=match).update(is_open=False)


def note_change(match: Match) -> None:
    """Say that the match's events need working out again."""
    Labelling.objects.filter(match=match).update(revision=F("revision") + 1)
