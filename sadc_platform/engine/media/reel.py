"""Make a reel of a match's best moments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sadc_platform.engine.clips import Clip, choose_clips, split_at_joins
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import open_recording
from sadc_platform.engine.media.copy_cut import can_copy, clean_starts, copy_clips
from sadc_platform.engine.media.encode_cut import encode_clips
from sadc_platform.engine.media.probe import Recording, probe
from sadc_platform.engine.media.repack import repack
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.timeline import Timeline

REEL_COMMENT = "Highlights chosen by SADC"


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
    parts = [_indexed(part, scratch / f"part-{number}.mkv", progress) for number, part in enumerate(parts)]
    if sound_only:
        parts = [replace(part, picture=None) for part in parts]
    if len(parts) == 1 and can_copy(parts[0]):
        with open_recording(parts[0].path) as container:
            clips = choose_clips(moments, length_seconds, clean_starts=partial(clean_starts, container, parts[0]))
        if copied := copy_clips(parts[0], clips, out, comment=REEL_COMMENT, progress=progress):
            return copied
    clips = choose_clips(moments, length_seconds)
    cuts = [(parts[part], piece) for clip in clips for part, piece in split_at_joins(clip, timeline)]
    encode_clips(cuts, out, scratch=scratch, comment=REEL_COMMENT, progress=progress)
    return clips


def is_reel(path: Path) -> bool:
    try:
        with open_recording(path) as container:
            return container.metadata.get("comment") == REEL_COMMENT
    except BadInputError:
        return False


def _indexed(recording: Recording, copy: Path, progress: Progress) -> Recording:
    """Return the recording, or a repacked copy of it if seeking in it would land in the wrong place."""
    if not recording.length_is_a_guess:
        return recording
    repack(
        recording,
        copy,
        output=["-c:v", "copy"],
        sound=["-c:a", "copy"],
        mended_sound=["-c:a", "flac", "-compression_level", "0"],
        seconds=1,
        progress=lambda _: progress(0),
    )
    return probe(copy)
