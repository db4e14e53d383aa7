"""A 5-minute 720p reel on each path, beside MoviePy with its defaults. Each is timed as a whole process."""

import sys
import tempfile
from pathlib import Path

from benchmarks import inputs
from benchmarks.measuring import print_table, seconds_and_megabytes, warm
from sadc_platform.engine.media.plan import Piece, PlannedClip, Style
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.render import render_reel

BASELINE = Path(__file__).with_name("baselines") / "moviepy_reel.py"
CLIP_SECONDS = 15
ON_KEYFRAMES = [100 + 260 * number for number in range(20)]
BETWEEN_KEYFRAMES = [start + 0.8 for start in ON_KEYFRAMES]

MOVIEPY, COPY = "MoviePy", "SADC, copied"
# Name -> (starts, style, caption)
REELS = {
    COPY: (ON_KEYFRAMES, Style(), ""),
    "SADC, encoded": (BETWEEN_KEYFRAMES, Style(), ""),
    "SADC, encoded with a title card, captions, fades and even loudness": (
        BETWEEN_KEYFRAMES,
        Style("Rovers 3-1 United", fades=True, even_loudness=True),
        "67' Goal",
    ),
}


def rendering():
    match, results = inputs.full_match(), {}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "reel.mp4")
        commands = {name: [sys.executable, "-m", __name__, match, out, name] for name in REELS}
        commands[MOVIEPY] = [sys.executable, BASELINE, match, out, CLIP_SECONDS, *BETWEEN_KEYFRAMES]
        for name, command in commands.items():
            warm(match)
            results[name] = (*seconds_and_megabytes(command), probe(out).duration, out.stat().st_size / 1e6)
    print_table(
        ["20 clips of a 90-minute 720p match", "Seconds", "Faster than MoviePy", "Peak MB", "Reel (s)", "Reel (MB)"],
        *(
            [name, f"{seconds:.2f}", f"{results[MOVIEPY][0] / seconds:.1f}x", *(f"{each:.0f}" for each in others)]
            for name, (seconds, *others) in results.items()
        ),
    )


def render_one(match, out, name):
    recording, (starts, style, caption) = probe(match), REELS[name]
    clips = [PlannedClip((Piece(recording, start, start + CLIP_SECONDS),), caption=caption) for start in starts]
    assert render_reel(clips, style, out, scratch=out.parent).is_lossless == (name == COPY)


if __name__ == "__main__":
    render_one(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
