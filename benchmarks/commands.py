"""`sadc detect` and `sadc add` as whole processes, beside what a user would otherwise run."""

import shutil
import sys
import tempfile
from pathlib import Path

import imageio_ffmpeg

from benchmarks import inputs
from benchmarks.measuring import median_seconds, print_table, seconds_and_megabytes, seconds_for, warm
from tests.support.server import clean_environment

RUN = Path(__file__).parents[1] / "run"
BASELINES = Path(__file__).with_name("baselines")
SADC, SCRIPT, DECODE = "`sadc detect`", "MoviePy loudness script", "FFmpeg, decoding the sound only"


def contenders(path):
    ffmpeg = shutil.which("ffmpeg") or imageio_ffmpeg.get_ffmpeg_exe()
    return {
        SADC: [RUN, "detect", path, "--format", "json"],
        DECODE: [ffmpeg, "-v", "error", "-i", path, "-vn", "-ac", "1", "-ar", "16000", "-f", "null", "-"],
        SCRIPT: [sys.executable, BASELINES / "loudness_script.py", path],
    }


def detect():
    match = inputs.full_match()
    commands = contenders(match)
    megabytes = {name: seconds_and_megabytes(command)[1] for name, command in commands.items()}
    seconds = median_seconds(commands, match, rounds=5)
    paper = [sys.executable, BASELINES / "paper_way.py"]
    # The first use of librosa compiles code, which is no part of the paper's method.
    seconds_for([*paper, inputs.derived("6-seconds.mp4", "-t 6", "-c copy")])
    warm(match)
    seconds["The paper's way"], megabytes["The paper's way"] = seconds_and_megabytes([*paper, match])
    print_table(
        ["90 minutes, 720p", "Seconds", "Against SADC", "Peak MB"],
        *(
            [name, f"{each:.2f}", f"{each / seconds[SADC]:.1f}x", f"{megabytes[name]:.0f}"]
            for name, each in seconds.items()
        ),
    )


def formats():
    rows = []
    for path in [*inputs.other_formats(), inputs.six_hours()]:
        commands = contenders(path)
        megabytes = seconds_and_megabytes(commands[SADC])[1]
        seconds = median_seconds(commands, path, rounds=3)
        rows.append([path.name, *(f"{each:.2f}" for each in seconds.values()), f"{megabytes:.0f}"])
    print_table(["Input", *(f"{name} (s)" for name in seconds), "SADC's peak MB"], *rows)


def reel():
    match, rows = inputs.full_match(), []
    with tempfile.TemporaryDirectory() as folder:
        for path in (match, inputs.derived("90-minutes-ac3.ts", "", "-c:v copy -c:a ac3 -ac 6")):
            commands = {
                SADC: [RUN, "detect", path, "--reel", Path(folder, "ours.mp4"), "--reel-seconds", 180],
                SCRIPT: [*contenders(path)[SCRIPT], Path(folder, "theirs.mp4")],
            }
            rows.append([path.name, *(f"{each:.1f}" for each in median_seconds(commands, path, rounds=1).values())])
        warm(match)
        add = seconds_for([RUN, "add", "--team", "bench", match], env=clean_environment(Path(folder, "data")))
    print_table(["Moments and a 3-minute reel", "`sadc detect --reel` (s)", f"{SCRIPT} (s)"], *rows)
    print(f"`sadc add` of {match.name} into a new data folder: {add:.1f} s\n")
