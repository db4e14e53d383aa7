"""Generated matches to time, made once and kept between runs."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from sadc_platform.engine.generated.match import write_match
from sadc_platform.engine.generated.script import write_script
from tests.support.labelled import write_script_labels
from tests.support.recordings import ffmpeg

FOLDER = Path(os.environ.get("SADC_BENCHMARK_DIR") or Path(tempfile.gettempdir(), "sadc-benchmarks"))


def _kept(name, make):
    path = FOLDER / name
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        make(draft := path.with_stem("draft"))
        draft.rename(path)
    return path


def full_match():
    """90 minutes of 720p H.264 at 2.5 Mbit/s, with 48 kHz stereo AAC."""
    script = write_script(90, 5400)
    return _kept("90-minutes.mp4", lambda out: write_match(script, out, size=(1280, 720), picture_bit_rate=2_500_000))


def paper_sized_set():
    """A folder of 25 matches and their labels, 124,038 s in all, as long as the paper's dataset. Sound only."""
    scripts = {f"paper/match-{number:02}.m4a": write_script(number, 124_038 / 25) for number in range(1, 26)}
    for name, script in scripts.items():
        _kept(name, partial(write_match, script, size=None, sample_rate=16_000))
    write_script_labels(FOLDER / "paper/labels.csv", {Path(name).name: script for name, script in scripts.items()})
    return FOLDER / "paper"


def derived(name, before_input, after_input):
    source = full_match()
    return _kept(name, lambda out: ffmpeg(out, before_input, "-i", source, after_input))


def six_hours():
    return derived("6-hours.mp4", "-stream_loop 3", "-c copy -t 21599")


def full_match_sound(repeats):
    """The sound of `full_match` alone, played again some times, up to the longest match allowed."""
    return derived(f"sound-{repeats}.m4a", f"-stream_loop {repeats}", "-vn -c copy -t 21599")


def other_formats():
    return [
        derived("6-seconds.mp4", "-t 6", "-c copy"),
        derived("10-minutes.mp4", "-t 600", "-c copy"),
        derived("90-minutes.mp3", "", "-ar 44100 -q:a 4 -compression_level 9"),
        derived("90-minutes-opus.mkv", "", "-c:v copy -c:a libopus -compression_level 0"),
        derived("90-minutes-ac3.ts", "", "-c:v copy -c:a ac3 -ac 6"),
        derived("90-minutes.wav", "", "-c:a pcm_s24le"),
    ]
