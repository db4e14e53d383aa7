"""A reel's clips in match time, as the editor and every export see them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import F

from apps.highlights.models import Reel, ReelClip
from apps.matches.models import Match, MatchQuerySet, Part
from apps.matches.periods import clock_of
from sadc_platform.engine.clips import Clip, split_at_joins
from sadc_platform.engine.formats.labels import EVENT
from sadc_platform.engine.timeline import format_time

SHORTEST_CLIP_SECONDS = 0.5


@dataclass(frozen=True)
class MatchClip:
    match: Match
    start: float
    end: float
    time: float
    label: str = ""
    caption: str = ""
    focus: float = 0.5

    @property
    def clock(self) -> str:
        return clock_of(self.match).text(self.time)

    @property
    def kind(self) -> str:
        return "Moment" if self.label in ("", EVENT) else self.label

    @property
    def name(self) -> str:
        return f"{self.clock} {self.kind}" if self.clock else f"{self.kind} at {format_time(self.time)}"

    @property
    def pieces(self) -> list[tuple[Part, Clip]]:
        parts, timeline = list(self.match.parts.all()), self.match.timeline()
        return [(parts[number], piece) for number, piece in split_at_joins(Clip(self.start, self.end), timeline)]


def laid_out(matches: MatchQuerySet) -> dict[UUID, Match]:
    return {match.id: match for match in matches.prefetch_related("parts", "periods")}


def clips_of(reel: Reel) -> list[MatchClip]:
    rows = list(reel.clips.all())
    matches = laid_out(Match.objects.filter(parts__in={row.part_id for row in rows}).distinct()).values()
    places = {part: (match, start) for match in matches for part, start in match.part_starts().items()}
    clips = []
    for row in rows:
        match, offset = places[row.part_id]
        start, end = offset + row.start, min(offset + row.end, match.duration)
        time = start if row.time is None else min(max(offset + row.time, start), end)
        clips.append(MatchClip(match, start, end, time, row.label, row.caption, row.focus))
    return clips


def store_clips(reel: Reel, clips: Sequence[MatchClip]) -> None:
    ReelClip.objects.filter(reel=reel).delete()
    ReelClip.objects.bulk_create(_rows(reel, clips))


def _rows(reel: Reel, clips: Sequence[MatchClip]) -> Iterable[ReelClip]:
    for position, clip in enumerate(clips):
        part, offset = clip.match.locate(clip.start)
        times = {name: getattr(clip, name) - offset for name in ("start", "end", "time")}
        yield ReelClip(
            reel=reel, position=position, part=part, label=clip.label, caption=clip.caption, focus=clip.focus, **times
        )


def pieces_by_reel(matches: Sequence[Match]) -> dict[Reel, list[MatchClip]]:
    """Note the clips of each reel that crosses a join in these matches, before their parts are rearranged."""
    crossing = ReelClip.objects.filter(part__match__in=matches, end__gt=F("part__duration"))
    return {reel: clips_of(reel) for reel in Reel.objects.filter(id__in=crossing.values("reel"))}


def keep_clips_on_their_footage(before: Mapping[Reel, Sequence[MatchClip]]) -> None:
    """Make a clip that crossed a join that is gone into one clip for each side. Together they show what it did."""
    for reel, clips in before.items():
        matches = laid_out(
            Match.objects.filter(parts__in={part for clip in clips for part, _ in clip.pieces}).distinct()
        )
        places = {part: (match, start) for match in matches.values() for part, start in match.part_starts().items()}
        store_clips(reel, [each for clip in clips for each in _relaid(clip, places)])
        Reel.objects.filter(id=reel.id).update(version=F("version") + 1)


def _relaid(clip: MatchClip, places: Mapping[UUID, tuple[Match, float]]) -> list[MatchClip]:
    runs: list[MatchClip] = []
    for part, piece in clip.pieces:
        match, offset = places[part.id]
        time = offset + clip.time - clip.match.part_starts()[part.id]
        start, end = offset + piece.start, offset + piece.end
        if runs and runs[-1].match == match and abs(runs[-1].end - start) < 0.001:
            runs[-1] = replace(runs[-1], end=end)
        else:
            runs.append(replace(clip, match=match, start=start, end=end, time=time))
    return [run for run in runs if run.end - run.start >= SHORTEST_CLIP_SECONDS] or runs[:1]
