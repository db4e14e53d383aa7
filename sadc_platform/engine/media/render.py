"""Render a reel or a single clip: by copying where that is faithful, and otherwise by encoding."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sadc_platform.engine.clips import check_clips
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import one_line
from sadc_platform.engine.media.canvas import choose_canvas
from sadc_platform.engine.media.copy_cut import LONGEST_HOLD_SECONDS, CannotCopyError, copy_clips
from sadc_platform.engine.media.decode import SAMPLE_RATE, decode_sound
from sadc_platform.engine.media.encode_cut import encode_clips
from sadc_platform.engine.media.keyframes import keyframe_at, keyframe_times
from sadc_platform.engine.media.lettering import check_drawable
from sadc_platform.engine.media.plan import Piece, PlannedClip, Rendered, Style, all_pieces, has_picture, lay_out
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.repack import seekable
from sadc_platform.engine.media.source import Source
from sadc_platform.engine.progress import Progress, ignore_progress

Keyframes = Mapping[Source, Sequence[float]]

_COPIED_CONTAINERS = ("mov", "matroska", "mpegts", "aac")
# A phone's average frame rate differs a little from one recording to the next.
_SAME_RATE_SHARE = 0.02
# Sound is copied in whole packets, and below this half of one lasts long enough to notice.
_LOWEST_COPIED_SAMPLE_RATE = 16_000


def render_reel(
    clips: Sequence[PlannedClip], style: Style, out: Path, *, scratch: Path, progress: Progress = ignore_progress
) -> Rendered:
    """Write an MP4 with a chapter for each clip. Nothing is left in `scratch`, nor at `out` if it fails."""
    clips, style = _as_shown(clips, style)
    _check(clips, style)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        clips = _with_seekable_recordings(clips, Path(folder), progress)
        try:
            return _render(clips, style, out, Path(folder), _never_falling(progress))
        except BaseException:
            out.unlink(missing_ok=True)
            raise


def why_reencoded(clips: Sequence[PlannedClip], style: Style, keyframes: Keyframes | None = None) -> str | None:
    """Say in a sentence why the reel cannot be a lossless copy, or return None if it can.

    Given each recording's `keyframe_times` by path, this opens no file. Damage within a clip shows only in rendering.
    """
    clips, style = _as_shown(clips, style)
    return (
        _why_by_style(clips, style)
        or _why_by_recordings(list(dict.fromkeys(piece.recording for piece in all_pieces(clips))))
        or _why_by_cuts(clips, _keyframes_for(clips, keyframes or {}))
    )


def _render(clips: Sequence[PlannedClip], style: Style, out: Path, scratch: Path, progress: Progress) -> Rendered:
    if (reason := why_reencoded(clips, style)) is None:
        keyframes = _keyframes_for(clips, {})
        snapped = _with_pieces(clips, lambda piece: _on_its_keyframe(piece, keyframes))
        picture = clips[0].pieces[0].recording.picture
        layout = lay_out(snapped, picture.frame_rate if picture else None)
        try:
            copy_clips(snapped, layout, out, progress=progress)
        except CannotCopyError as error:
            reason = str(error)
        else:
            return Rendered(layout.places, picture is not None, None)
    canvas = choose_canvas(all_pieces(clips), vertical=style.vertical)
    layout = lay_out(clips, canvas.frame_rate if canvas else None, title_card=bool(style.title_card))
    encode_clips(clips, style, canvas, layout, out, scratch=scratch, progress=progress)
    return Rendered(layout.places, canvas is not None, reason)


def _as_shown(clips: Sequence[PlannedClip], style: Style) -> tuple[list[PlannedClip], Style]:
    """Leave out what will not be seen, so that it is no reason to encode."""
    if style.sound_only:
        clips = _with_pieces(clips, lambda piece: replace(piece, recording=replace(piece.recording, picture=None)))
    is_seen = has_picture(clips)

    def drawn(text: str) -> str:
        return text if is_seen and one_line(text) else ""

    return (
        [replace(clip, caption=drawn(clip.caption), chapter=clip.chapter or clip.caption) for clip in clips],
        replace(style, title_card=drawn(style.title_card), vertical=style.vertical and is_seen),
    )


def _check(clips: Sequence[PlannedClip], style: Style) -> None:
    check_clips([[(piece.start, piece.end) for piece in clip.pieces] for clip in clips])
    check_drawable(style.title_card)
    for number, clip in enumerate(clips, 1):
        check_drawable(clip.caption)
        if not 0 <= clip.focus <= 1:
            raise BadInputError(f"The focus of clip {number} must be from 0 (left) to 1 (right).")
        if any(map(_starts_after_the_end, clip.pieces)):
            raise BadInputError(f"Clip {number} starts after its recording ends.")


def _starts_after_the_end(piece: Piece) -> bool:
    """A header can claim too little, so a start beyond its claim is checked by decoding."""
    if not 0 < piece.recording.duration <= piece.start:
        return False
    blocks = decode_sound(piece.recording, start_seconds=piece.start)
    return not any(block.end_sample > piece.start * SAMPLE_RATE for block in blocks)


def _why_by_style(clips: Sequence[PlannedClip], style: Style) -> str | None:
    reasons = {
        "The title card has to be drawn.": style.title_card,
        "Captions have to be drawn.": any(clip.caption for clip in clips),
        "Fades have to be added.": style.fades,
        "The loudness has to be evened out.": style.even_loudness,
        "The picture has to be cropped to 9:16.": style.vertical,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _why_by_recordings(recordings: Sequence[Recording]) -> str | None:
    for recording in recordings:
        if recording.picture and not recording.picture.is_plain_h264:
            return "A recording's picture is not the 8-bit H.264 that all browsers and phones play."
        if recording.sound.codec != "aac" or recording.sound.channels > 2 or recording.splices:
            return "A recording's sound is not the mono or stereo AAC that all browsers and phones play."
        if recording.picture and recording.sound.sample_rate < _LOWEST_COPIED_SAMPLE_RATE:
            return "A recording's sound has too low a sample rate to be copied in step with its picture."
        if recording.container not in _COPIED_CONTAINERS:
            return "A recording is in a kind of file that cannot be cut without encoding it."
        if not _are_stored_alike(recordings[0], recording):
            return "The recordings differ in size, frame rate or encoding."
    return None


def _are_stored_alike(first: Recording, second: Recording) -> bool:
    def settings(recording: Recording) -> tuple[object, ...]:
        sound, picture = recording.sound, recording.picture
        seen = picture and (picture.setup, picture.width, picture.height, picture.rotation)
        return sound.setup, sound.sample_rate, sound.channels, seen

    rates = [recording.picture.frame_rate if recording.picture else 0 for recording in (first, second)]
    return settings(first) == settings(second) and math.isclose(*rates, rel_tol=_SAME_RATE_SHARE)


def _why_by_cuts(clips: Sequence[PlannedClip], keyframes: Keyframes) -> str | None:
    for number, clip in enumerate(clips, 1):
        for piece in clip.pieces:
            if picture := piece.recording.picture:
                if keyframe_at(keyframes[piece.recording.path], piece.start) is None:
                    return f"Clip {number} starts between keyframes."
                if not piece.recording.length_is_a_guess and 0 < picture.end < piece.end - LONGEST_HOLD_SECONDS:
                    return f"Clip {number} runs on after its picture ends."
    return None


def _keyframes_for(clips: Sequence[PlannedClip], known: Keyframes) -> Keyframes:
    starts: dict[Recording, list[tuple[float, float]]] = {}
    for piece in all_pieces(clips):
        if piece.recording.path not in known:
            starts.setdefault(piece.recording, []).append((piece.start, piece.start))
    found = {path: list(times) for path, times in known.items()}
    for recording, spans in starts.items():
        # One file is several recordings here if clips take different audio tracks from it.
        found[recording.path] = sorted([*found.get(recording.path, []), *keyframe_times(recording, within=spans)])
    return found


def _on_its_keyframe(piece: Piece, keyframes: Keyframes) -> Piece:
    start = keyframe_at(keyframes[piece.recording.path], piece.start)
    return piece if start is None else Piece(piece.recording, start, start + piece.seconds)


def _with_pieces(clips: Sequence[PlannedClip], change: Callable[[Piece], Piece]) -> list[PlannedClip]:
    return [replace(clip, pieces=tuple(map(change, clip.pieces))) for clip in clips]


def _with_seekable_recordings(clips: Sequence[PlannedClip], scratch: Path, progress: Progress) -> list[PlannedClip]:
    recordings = dict.fromkeys(piece.recording for piece in all_pieces(clips))
    copies = {each: seekable(each, scratch / f"part-{number}.mkv", progress) for number, each in enumerate(recordings)}
    return _with_pieces(clips, lambda piece: replace(piece, recording=copies[piece.recording]))


def _never_falling(progress: Progress) -> Progress:
    """A copy that is given up, and each new FFmpeg process, would otherwise set the bar back."""
    furthest = 0.0

    def report(fraction: float) -> None:
        nonlocal furthest
        furthest = min(max(furthest, fraction), 1.0)
        progress(furthest)

    return report
