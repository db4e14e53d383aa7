"""Join clips of any recordings by encoding them to one size and frame rate, one FFmpeg process at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from sadc_platform.engine.clips import Clip, total_seconds
from sadc_platform.engine.media.container import file_url
from sadc_platform.engine.media.ffmpeg import (
    AAC,
    DEINTERLACE,
    H264,
    MP4,
    SOUND_RATE,
    STEADY_STEREO,
    input_arguments,
    run_ffmpeg,
)
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.stills import still
from sadc_platform.engine.progress import Progress, portion

LONGEST_SIDE = 1920


@dataclass(frozen=True)
class _Canvas:
    width: int
    height: int
    frame_rate: Fraction


def encode_clips(
    cuts: Sequence[tuple[Recording, Clip]], out: Path, *, scratch: Path, comment: str, progress: Progress
) -> None:
    canvas = _canvas([recording for recording, _ in cuts])
    rate = canvas.frame_rate if canvas else Fraction(100)
    seconds = total_seconds(clip for _, clip in cuts)
    listing, done = [], 0.0
    for number, (recording, clip) in enumerate(cuts):
        # Sound and picture get the same whole number of frames, so that they cannot drift apart over many clips.
        length = max(int((clip.end - clip.start) * rate + 0.01), 1) / rate
        piece = scratch / f"clip-{number}.mov"
        step = portion(progress, 0.9 * done / seconds, 0.9 * float(length) / seconds)
        run_ffmpeg(_clip_arguments(recording, clip.start, length, canvas), piece, seconds=float(length), progress=step)
        listing.append(f"file {piece.name}\nduration {float(length):.6f}\n")
        done += float(length)
    playlist = scratch / "clips.txt"
    playlist.write_text("".join(listing))
    joining = ["-f", "concat", "-i", file_url(playlist), "-c:v", "copy", *AAC, *MP4, "-metadata", f"comment={comment}"]
    run_ffmpeg(joining, out, seconds=seconds, progress=portion(progress, 0.9, 0.1))


def _canvas(recordings: Sequence[Recording]) -> _Canvas | None:
    for recording in dict.fromkeys(recordings):
        if recording.picture and (image := still(recording, 0, longest_side=LONGEST_SIDE)):
            return _Canvas(image.width, image.height, recording.picture.frame_rate)
    return None


def _clip_arguments(recording: Recording, start: float, length: Fraction, canvas: _Canvas | None) -> list[str]:
    window = ["-ss", f"{max(start, 0):.6f}", "-t", f"{float(length) + 1:.6f}"]
    if recording.picture and start < recording.picture.start:
        # A seek would land on the first keyframe, past the sound that comes before it.
        window = ["-itsoffset", f"{-start:.6f}", "-t", f"{start + float(length) + 1:.6f}"]
    arguments = [*window, *input_arguments(recording)]
    sound = f"{STEADY_STEREO},apad,atrim=end_sample={round(length * SOUND_RATE)}"
    fades = f"afade=in:d=0.02,afade=out:d=0.02:st={max(float(length) - 0.02, 0):.6f}"
    graph = [f"[0:a:{recording.sound.track}]{sound},{fades}"]
    if canvas:
        size, rate = f"{canvas.width}:{canvas.height}", canvas.frame_rate
        source = f"color=black:{canvas.width}x{canvas.height}:{rate}"
        if recording.picture:
            fit = f"scale={size}:force_original_aspect_ratio=decrease:force_divisible_by=2:reset_sar=1,pad={size}:-1:-1"
            shown = f"[0:{recording.picture.stream}]{DEINTERLACE},fps={rate}:start_time=0,{fit},setsar=1"
            # The last frame is held for ever, so black is reached only by a clip with no frames at all.
            source = f"{shown},tpad=stop=-1:stop_mode=clone[shown];{source}[black];[shown][black]concat,fps={rate}"
        graph.insert(0, f"{source},trim=end_frame={length * rate}")
    return [*arguments, "-filter_complex", ";".join(graph), *H264, "-c:a", "pcm_s16le"]
