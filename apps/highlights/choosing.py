"""Find what could go in a reel, and choose the best of it."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from uuid import UUID

from django.db.models import F

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_stale
from apps.annotations.models import TIMES, Event
from apps.annotations.plain_rows import Places, plain_rows
from apps.annotations.search import search_events
from apps.detection.services import listed_moments
from apps.highlights.clips import MatchClip, laid_out
from apps.jobs.models import Status
from apps.matches.cutting import match_keyframes
from apps.matches.models import EventType, Match, MatchQuerySet, Part
from apps.matches.periods import clock_of
from sadc_platform.engine.clips import Candidate, choose_clips, suggest_clip
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE, Moment
from sadc_platform.engine.errors import BadInputError

MOMENTS, EVENTS, BOTH = "moments", "events", "both"
MOST_MATCHES_WITH_MOMENTS = 100
MOST_EVENTS = 5000

Found = Candidate[Match, None]


@dataclass(frozen=True)
class Wanted:
    source: str = BOTH
    # Without one, every match of the season, or of the team.
    match: Match | None = None
    season: str = ""
    # Without any, every key moment.
    types: Sequence[EventType] = ()
    # Side, player, tag and words, which only agreed events have.
    search: Mapping[str, str] = field(default_factory=dict)
    min_score: float = DEFAULT_MIN_SCORE
    detector: str = ""


def find_candidates(team: Team, wanted: Wanted) -> list[Found]:
    """Return those in play, oldest match first. An agreed event outranks any moment, and a goal any other type."""
    rows = Match.objects.filter(team=team, job__status=Status.DONE)
    if wanted.match or wanted.season:
        rows = rows.filter(id=wanted.match.id) if wanted.match else rows.filter(season=wanted.season)
    refresh_stale(rows, within_seconds=2)
    events = _events(rows, wanted) if wanted.source != MOMENTS else []
    takes_moments = wanted.source != EVENTS and not any(wanted.search.values())
    if takes_moments and rows.count() > MOST_MATCHES_WITH_MOMENTS:
        raise BadInputError(f"Moments are taken from {MOST_MATCHES_WITH_MOMENTS} matches at most. Choose a season.")
    rows = rows if takes_moments else rows.filter(parts__in=list(map(UUID, {part for part, _ in events}))).distinct()
    matches = laid_out(rows.order_by(F("date").asc(nulls_last=True), "created_at", "id"))
    found = {match_id: list[Moment]() for match_id in matches}
    places = Places(matches.values())
    for part, moment in filter(lambda event: event[0] in places, events):
        match_id, offset = places[part]
        found[match_id].append(moment.shifted(offset) if offset else moment)
    if takes_moments:
        listed = listed_moments(list(matches.values()), detector=wanted.detector, min_score=wanted.min_score)
        for match_id, moments in listed.items():
            found[match_id] += _beside_events(moments, found[match_id], {each.name for each in wanted.types})
    clocks = {match: clock_of(match) for match in matches.values()}
    return [
        Candidate(match, None, moment)
        for match, clock in clocks.items()
        for moment in sorted(found[match.id], key=lambda moment: moment.time)
        if clock.is_in_play(moment.time)
    ]


def _events(matches: MatchQuerySet, wanted: Wanted) -> list[tuple[str, Moment]]:
    """Return each with the id of its part, in that part's time."""
    parts = Part.objects.filter(match__in=matches).values("id")
    types = wanted.types or EventType.objects.filter(team__in=matches.values("team"), is_key_moment=True)
    by_id = {str(each.id): each for each in types}
    events = Event.objects.filter(part__in=parts, event_type__in=list(by_id.values())).agreed()
    events = search_events(events, **wanted.search).order_by()  # type: ignore[arg-type]
    rows = list(plain_rows(events[: MOST_EVENTS + 1], *TIMES, "event_type", "part"))
    if len(rows) > MOST_EVENTS:
        raise BadInputError(f"Over {MOST_EVENTS:,} events fit. Choose a season or fewer types.")
    return [
        (part, Moment(time, start, end, score=1 + 1 / (1 + by_id[kind].position), label=by_id[kind].name))
        for time, start, end, kind, part in sorted(rows)
    ]


def _beside_events(moments: Sequence[Moment], events: Sequence[Moment], names: set[str]) -> list[Moment]:
    """Return the moments that have one of the names, if any are given, and that no event shows."""
    by_start = sorted((event.start, event.end) for event in events)
    starts, reach = [start for start, _ in by_start], [-math.inf, *accumulate((end for _, end in by_start), max)]
    return [
        moment
        for moment in moments
        if (not names or moment.label in names) and reach[bisect_right(starts, moment.time)] < moment.time
    ]


def best_clips(candidates: Sequence[Found], length_seconds: float) -> list[MatchClip]:
    keyframes = {match: match_keyframes(match) for match in dict.fromkeys(each.match for each in candidates)}
    clips = []
    for chosen in choose_clips(candidates, length_seconds, keyframes=keyframes):
        best = next((each.moment for each in chosen.candidates), None)
        time, label = (best.time, best.label) if best else (chosen.clip.start, "")
        clips.append(MatchClip(chosen.match, chosen.clip.start, chosen.clip.end, max(time, chosen.clip.start), label))
    return clips


def clip_for_each(candidates: Sequence[Found]) -> list[MatchClip]:
    keyframes = {match: match_keyframes(match) for match in dict.fromkeys(each.match for each in candidates)}
    suggested = [(each, suggest_clip(each.moment, keyframes[each.match])) for each in candidates]
    return [
        MatchClip(each.match, clip.start, clip.end, each.moment.time, each.moment.label) for each, clip in suggested
    ]
