"""Join clips of any recordings by encoding them to one size and frame rate, one FFmpeg process at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from sadc_platform.engine.media.canvas import REEL_COLOURS, Canvas, fitting_filters
from sadc_platform.engine.media.container import file_url
from sadc_platform.engine.media.ffmpeg import AAC, H264, MP4, SOUND_RATE, STEADY_STEREO, input_arguments, run_ffmpeg
from sadc_platform.engine.media.lettering import draw_caption, draw_title
from sadc_platform.engine.media.loudness import MEASURING_FILTERS, levelling_filters, read_lufs
from sadc_platform.engine.media.plan import REEL_COMMENT, Chapter, Layout, Piece, PlannedClip, Style, chapters
from sadc_platform.engine.progress import Progress, portion

FADE_SECONDS = 0.4
# Too short to hear as a fade, and long enough that a cut does not click.
_SOFT_CUT_SECONDS = 0.02

_SEGMENT = (*H264, "-c:a", "pcm_s16le", "-map_metadata", "-1", "-map_chapters", "-1")
_JOINING_SHARE = 0.1


@dataclass(frozen=True)
class _Segment:
    """What one FFmpeg process encodes: a piece of a clip, or with no piece the title card."""

    length: Fraction
    piece: Piece | None = None
    opens: bool = True
    closes: bool = True
    focus: float = 0.5
    lettering: Path | None = None
    levelling: str = "anull"


def encode_clips(
    clips: Sequence[PlannedClip],
    style: Style,
    canvas: Canvas | None,
    layout: Layout,
    out: Path,
    *,
    scratch: Path,
    progress: Progress,
) -> None:
    seconds, done = layout.places[-1].end, 0.0
    listing: list[str] = []

    def encode(segment: _Segment) -> None:
        nonlocal done
        length, path = float(segment.length), scratch / f"segment-{len(listing)}.mov"
        step = portion(portion(progress, 0, 1 - _JOINING_SHARE), done / seconds, length / seconds)
        run_ffmpeg(_arguments(segment, canvas, fades=style.fades), path, seconds=length, progress=step)
        listing.append(f"file {path.name}\nduration {length:.6f}\n")
        done += length

    def waiting(_: float) -> None:
        progress((1 - _JOINING_SHARE) * done / seconds)

    lettering = scratch / "lettering.png"
    if canvas and layout.title_card:
        draw_title(style.title_card, lettering, width=canvas.width, height=canvas.height)
        encode(_Segment(layout.title_card, lettering=lettering))
    for clip, lengths in zip(clips, layout.lengths, strict=True):
        common = _Segment(Fraction(0), focus=clip.focus)
        if canvas and clip.caption:
            draw_caption(clip.caption, lettering, width=canvas.width, height=canvas.height)
            common = replace(common, lettering=lettering)
        if style.even_loudness:
            measured = [(piece.seconds, _lufs(piece, scratch, waiting)) for piece in clip.pieces]
            common = replace(common, levelling=levelling_filters(measured))
        for number, (piece, length) in enumerate(zip(clip.pieces, lengths, strict=True), 1):
            encode(replace(common, length=length, piece=piece, opens=number == 1, closes=number == len(lengths)))
    (playlist := scratch / "segments.txt").write_text("".join(listing))
    joining = ["-f", "concat", "-i", file_url(playlist)]
    joining += _chapter_arguments(chapters(clips, layout, title_card=style.title_card), scratch)
    joining += ["-c:v", "copy", *AAC, "-metadata", f"comment={REEL_COMMENT}"]
    run_ffmpeg(joining, out, seconds=seconds, progress=portion(progress, 1 - _JOINING_SHARE, _JOINING_SHARE))


def _chapter_arguments(listed: Sequence[Chapter], scratch: Path) -> list[str]:
    """The titles go as arguments, where nothing in them has to be escaped."""
    times = (f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={chapter.start_ms}\nEND={chapter.end_ms}\n" for chapter in listed)
    (path := scratch / "chapters.txt").write_text(";FFMETADATA1\n" + "".join(times))
    titles = (word for number, each in enumerate(listed) for word in (f"-metadata:c:{number}", f"title={each.title}"))
    return ["-f", "ffmetadata", "-i", file_url(path), *MP4, "-map_chapters", "1", *titles]


def _lufs(piece: Piece, scratch: Path, progress: Progress) -> float:
    graph = f"{_sound_source(piece)},atrim=end={piece.seconds:.6f},{MEASURING_FILTERS}"
    arguments = ["-v", "info", "-nostats", *_window(piece), "-filter_complex", graph, "-vn", "-f", "null"]
    return read_lufs(run_ffmpeg(arguments, scratch / "unused", seconds=piece.seconds, progress=progress))


def _window(piece: Piece) -> list[str]:
    window = ["-ss", f"{piece.start:.6f}", "-t", f"{piece.seconds + 1:.6f}"]
    if piece.recording.picture and piece.start < piece.recording.picture.start:
        # A seek would land on the first keyframe, past the sound that comes before it.
        window = ["-itsoffset", f"{-piece.start:.6f}", "-t", f"{piece.end + 1:.6f}"]
    return [*window, *input_arguments(piece.recording)]


def _sound_source(piece: Piece) -> str:
    return f"[0:a:{piece.recording.sound.track}]{STEADY_STEREO}"


def _arguments(segment: _Segment, canvas: Canvas | None, *, fades: bool) -> list[str]:
    inputs = _window(segment.piece) if segment.piece else []
    graph = [_sound_graph(segment, FADE_SECONDS if fades else _SOFT_CUT_SECONDS)]
    if canvas:
        graph.insert(0, _picture_graph(segment, canvas, fades=fades))
    if segment.lettering:
        inputs += ["-f", "png_pipe", "-i", file_url(segment.lettering)]
    return [*inputs, "-filter_complex", ";".join(graph), *([] if canvas else ["-vn"]), *_SEGMENT]


def _sound_graph(segment: _Segment, fade_seconds: float) -> str:
    source = _sound_source(segment.piece) if segment.piece else f"anullsrc=r={SOUND_RATE}:cl=stereo"
    # Sound and picture get the same whole number of frames, so that they cannot drift apart over many clips.
    exact = f"apad,atrim=end_sample={round(segment.length * SOUND_RATE)}"
    return ",".join([source, segment.levelling, exact, *_fades("afade", segment, fade_seconds)])


def _picture_graph(segment: _Segment, canvas: Canvas, *, fades: bool) -> str:
    graph, rate = canvas.black, canvas.frame_rate
    if segment.piece and (picture := segment.piece.recording.picture):
        shown = f"[0:{picture.stream}]{fitting_filters(picture, canvas, focus=segment.focus)}"
        # The last frame is held for ever, so black is reached only by a clip with no frames at all.
        graph = f"{shown},tpad=stop=-1:stop_mode=clone[shown];{graph}[black];[shown][black]concat,fps={rate}"
    graph += f",trim=end_frame={segment.length * rate}"
    if segment.lettering:
        # Phones put their own controls over the foot of a vertical video.
        above_the_foot = f"H*{0.8 if canvas.crops else 0.94}-h"
        source, top = (1, above_the_foot) if segment.piece else (0, "(H-h)/2")
        graph += f"[plain];[plain][{source}:v]overlay=(W-w)/2:{top}"
    return ",".join([graph, *(_fades("fade", segment, FADE_SECONDS) if fades else []), REEL_COLOURS])


def _fades(name: str, segment: _Segment, longest_seconds: float) -> list[str]:
    seconds = min(longest_seconds, float(segment.length) / 3)
    fade_in, fade_out = f"{name}=in:d={seconds:.6f}", f"{name}=out:d={seconds:.6f}:st={segment.length - seconds:.6f}"
    return [fade_in] * segment.opens + [fade_out] * segment.closes
