"""Make a reel of a match's best moments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sadc_platform.engine.clips import LARGEST_SHIFT_SECONDS, Candidate, ChosenClip, Clip, choose_clips
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import open_recording
from sadc_platform.engine.media.keyframes import keyframe_times
from sadc_platform.engine.media.plan import REEL_COMMENT, PlannedClip, Style, pieces_of
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.render import render_reel, why_reencoded
from sadc_platform.engine.media.repack import seekable
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.timeline import Timeline, format_time


def make_reel(
    parts: Sequence[Recording],
    timeline: Timeline,
    moments: Sequence[Moment],
    out: Path,
    *,
    length_seconds: float,
    scratch: Path,
    sound_only: bool = False,
    progress: Progress = ignore_progress,
) -> list[Clip]:
    """Write an MP4 no longer than `length_seconds`, and return its clips in match time."""
    if not moments:
        raise BadInputError("No moments were found, so there is nothing to put in a reel.")
    if sound_only:
        parts = [replace(part, picture=None) for part in parts]
    parts = [seekable(part, scratch / f"part-{number}.mkv", progress) for number, part in enumerate(parts)]
    candidates = [Candidate(None, None, moment) for moment in moments]

    def plan(keyframes: Sequence[float]) -> tuple[list[Clip], list[PlannedClip]]:
        chosen = choose_clips(candidates, length_seconds, keyframes={None: keyframes})
        return [each.clip for each in chosen], [
            PlannedClip(pieces_of(each.clip, parts, timeline), _chapter(each)) for each in chosen
        ]

    clips, planned = plan(timeline.join(_keyframes_near(moments, parts, timeline)))
    if why_reencoded(planned, Style()):
        clips, planned = plan(())
    render_reel(planned, Style(), out, scratch=scratch, progress=progress)
    return clips


def is_reel(path: Path) -> bool:
    try:
        with open_recording(path) as container:
            return container.metadata.get("comment") == REEL_COMMENT
    except BadInputError:
        return False


def _keyframes_near(moments: Sequence[Moment], parts: Sequence[Recording], timeline: Timeline) -> list[list[float]]:
    spans = [(moment.start - LARGEST_SHIFT_SECONDS, moment.end + LARGEST_SHIFT_SECONDS) for moment in moments]
    return [
        keyframe_times(part, within=[(start - offset, end - offset) for start, end in spans])
        for part, offset in zip(parts, timeline.part_starts, strict=True)
    ]


def _chapter(chosen: ChosenClip[None, None]) -> str:
    return next((f"{each.moment.label} at {format_time(each.moment.time)}" for each in chosen.candidates), "")
