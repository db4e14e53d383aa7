"""Find what could go in a reel, and choose the best of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import F

from apps.accounts.models import Team
from apps.annotations.consensus import refresh_stale
from apps.annotations.models import Event
from apps.annotations.search import search_events
from apps.detection.services import detectors_of, load_detection, usual_detector
from apps.highlights.clips import MatchClip, laid_out
from apps.jobs.models import Status
from apps.matches.cutting import match_keyframes
from apps.matches.models import EventType, Match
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
    rows = (
        rows.filter(id=wanted.match.id)
        if wanted.match
        else rows.filter(season=wanted.season)
        if wanted.season
        else rows
    )
    refresh_stale(rows, within_seconds=2)
    matches = laid_out(rows.select_related("team").order_by(F("date").asc(nulls_last=True), "created_at"))
    found = {match_id: list[Moment]() for match_id in matches}
    if wanted.source != MOMENTS:
        _add_events(found, matches, wanted)
    if wanted.source != EVENTS and not any(wanted.search.values()):
        if len(matches) > MOST_MATCHES_WITH_MOMENTS:
            raise BadInputError(f"Moments are taken from {MOST_MATCHES_WITH_MOMENTS} matches at most. Choose a season.")
        for match in matches.values():
            found[match.id] += _moments(match, wanted, found[match.id])
    clocks = {match: clock_of(match) for match in matches.values()}
    return [
        Candidate(match, None, moment)
        for match, clock in clocks.items()
        for moment in sorted(found[match.id], key=lambda moment: moment.time)
        if clock.is_in_play(moment.time)
    ]


def _add_events(found: Mapping[UUID, list[Moment]], matches: Mapping[UUID, Match], wanted: Wanted) -> None:
    events = search_events(Event.objects.filter(match__in=list(matches)).agreed(), **wanted.search)  # type: ignore[arg-type]
    events = (
        events.filter(event_type__in=wanted.types) if wanted.types else events.filter(event_type__is_key_moment=True)
    )
    rows = events.values_list("match_id", "part_id", "time", "start", "end", "event_type__position", "event_type__name")
    if len(listed := list(rows[: MOST_EVENTS + 1])) > MOST_EVENTS:
        raise BadInputError(f"Over {MOST_EVENTS:,} events fit. Choose a season or fewer types.")
    starts = {part: start for match in matches.values() for part, start in match.part_starts().items()}
    for match_id, part_id, time, start, end, position, name in listed:
        moment = Moment(time, start, end, score=1 + 1 / (1 + position), label=name)
        found[match_id].append(moment.shifted(starts[part_id]))


def _moments(match: Match, wanted: Wanted, events: Sequence[Moment]) -> list[Moment]:
    detector = wanted.detector if wanted.detector in detectors_of(match) else usual_detector(match)
    names = {each.name for each in wanted.types}
    return [
        moment
        for moment in load_detection(match, detector).listed(wanted.min_score)
        if (not names or moment.label in names) and not any(each.start <= moment.time <= each.end for each in events)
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
