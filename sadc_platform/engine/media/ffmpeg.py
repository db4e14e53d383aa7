"""Run the FFmpeg program that imageio-ffmpeg brings."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import imageio_ffmpeg

from sadc_platform.engine.media.container import INPUT_OPTIONS, LONG_PROBE_OPTIONS, TRANSPORT_STREAM_OPTIONS, file_url
from sadc_platform.engine.media.decode import LONGEST_GAP_SECONDS
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.source import fetch
from sadc_platform.engine.progress import Progress

H264 = ("-c:v", "libx264", "-preset", "superfast", "-crf", "23", "-pix_fmt", "yuv420p")
AAC = ("-c:a", "aac", "-aac_coder", "fast", "-b:a", "160k")
MP4 = ("-map_metadata", "-1", "-map_chapters", "-1", "-movflags", "+faststart", "-f", "mp4")

SOUND_RATE = 48_000

# Fills gaps and a late start with silence, so that sound stays on the picture's clock.
STEADY_STEREO = f"aresample={SOUND_RATE}:async=1:min_hard_comp=0.03:first_pts=0:out_chlayout=stereo"
DEINTERLACE = "yadif=deint=interlaced"

_LAST_WORDS_CHARACTERS = 1000


class FFmpegFailedError(MediaFailedError):
    pass


def input_arguments(recording: Recording) -> list[str]:
    """Name a user's recording as an input, under the same rules by which it is analysed."""
    options = INPUT_OPTIONS | {"dts_delta_threshold": str(LONGEST_GAP_SECONDS), "fflags": "+genpts"}
    if recording.container == "mpegts":
        options |= TRANSPORT_STREAM_OPTIONS
    if recording.needs_long_probe:
        options |= LONG_PROBE_OPTIONS
    return [
        *(word for name, value in options.items() for word in (f"-{name}", value)),
        "-i",
        file_url(fetch(recording.path)),
    ]


def run_ffmpeg(arguments: Sequence[str], out: Path, *, seconds: float, progress: Progress) -> str:
    """Write `out`, which will last about `seconds`, and return FFmpeg's last words. It stops if `progress` raises."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-y", "-v", "error", "-progress", "pipe:1"]
    command += ["-stats_period", "0.25", *arguments, file_url(out)]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages, text=True) as process,
    ):
        try:
            for line in process.stdout or ():
                name, _, microseconds = line.strip().partition("=")
                if name == "out_time_us":
                    progress(min(int(microseconds) / 1e6 / seconds, 1.0) if microseconds.isdigit() else 0.0)
            process.wait()
        finally:
            process.kill()
        messages.seek(0)
        last_words = messages.read()[-_LAST_WORDS_CHARACTERS:]
    if process.returncode:
        raise FFmpegFailedError(f"FFmpeg stopped with status {process.returncode}: {last_words}")
    return last_words
