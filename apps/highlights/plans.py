"""What a render is to hold, in a form that can be stored and compared, and the same for the engine."""

from collections.abc import Mapping, Sequence
from typing import Any

from apps.highlights.clips import MatchClip
from apps.highlights.models import Reel
from apps.matches.cutting import cutting_source, keyframes_of
from apps.matches.files import recording_of
from apps.matches.models import Match, Part
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.plan import TITLE_CARD_SECONDS, Piece, PlannedClip, Style
from sadc_platform.engine.media.render import why_reencoded
from sadc_platform.engine.timelines.cut_list import Cut, CutList, ListedClip, Source

Plan = dict[str, Any]

STYLE = ("title_card", "fades", "even_loudness", "vertical")


def plan_of(reel: Reel, clips: Sequence[MatchClip]) -> Plan:
    has_several_matches = len({clip.match for clip in clips}) > 1
    return {
        "style": {name: getattr(reel, name) for name in STYLE},
        "clips": [
            {
                "pieces": [
                    [str(part.id), part.track, round(at.start, 6), round(at.end, 6)] for part, at in clip.pieces
                ],
                "chapter": clip.caption or (f"{clip.name}, {clip.match.title}" if has_several_matches else clip.name),
                "caption": clip.caption,
                "focus": clip.focus,
            }
            for clip in clips
        ],
    }


def _parts_in(plan: Plan) -> Mapping[str, Part]:
    ids = {part_id for clip in plan["clips"] for part_id, *_ in clip["pieces"]}
    parts = {str(part.id): part for part in Part.objects.filter(id__in=ids)}
    if len(parts) < len(ids):
        raise BadInputError("One of the reel's matches has been deleted.")
    return parts


def planned(plan: Plan) -> tuple[list[PlannedClip], Style]:
    sources = {part_id: cutting_source(part) for part_id, part in _parts_in(plan).items()}
    clips = [
        PlannedClip(
            tuple(Piece(sources[part_id], start, end) for part_id, _, start, end in clip["pieces"]),
            *(clip[name] for name in ("chapter", "caption", "focus")),
        )
        for clip in plan["clips"]
    ]
    return clips, Style(**plan["style"])


def why_not_copied(plan: Plan) -> str | None:
    keyframes = {cutting_source(part).path: keyframes_of(part) for part in _parts_in(plan).values()}
    return why_reencoded(*planned(plan), keyframes)


def cut_list(reel: Reel, clips: Sequence[MatchClip]) -> CutList:
    """Describe a reel by its original files, which are what an editing program will be given."""
    names: dict[Match, str] = {}
    for match in dict.fromkeys(clip.match for clip in clips):
        # Two seasons' matches between the same sides often have one title, and exports tell matches apart by name.
        names[match] = f"{match.title} ({len(names) + 1})" if match.title in names.values() else match.title
    listed = tuple(
        ListedClip(
            tuple(Cut(_source(part), piece.start, piece.end) for part, piece in clip.pieces),
            match_time=clip.start,
            label=clip.kind,
            caption=clip.caption,
            clock=clip.clock,
            match=names[clip.match],
        )
        for clip in clips
    )
    has_card = reel.title_card and any(part.has_picture for clip in clips for part, _ in clip.pieces)
    return CutList(reel.title, listed, TITLE_CARD_SECONDS if has_card else 0)


def _source(part: Part) -> Source:
    picture = recording_of(part).picture
    if picture is None:
        return Source(part.file_name, None, part.duration)
    return Source(part.file_name, picture.frame_rate, part.duration, picture.width, picture.height)
