"""Write a whole recording into another container, on the clock by which it was analysed."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import av

from sadc_platform.engine.media.container import file_url
from sadc_platform.engine.media.decode import SAMPLE_RATE, decode_sound
from sadc_platform.engine.media.ffmpeg import SOUND_RATE, FFmpegFailedError, input_arguments, run_ffmpeg
from sadc_platform.engine.media.probe import Recording, probe
from sadc_platform.engine.progress import Progress

_LARGEST_DISAGREEMENT_SECONDS = 0.5
_BYTES_PER_SAMPLE = 4

# In these FFmpeg counts time from the first stream that it reads, so a picture read alone loses its late start.
_TIMED_FROM_STREAMS_IN_USE = ("mpegts", "mpeg", "ogg")


def repack(
    recording: Recording,
    out: Path,
    *,
    output: Sequence[str],
    sound: Sequence[str],
    mended_sound: Sequence[str],
    seconds: float,
    progress: Progress,
) -> None:
    """Write `out` with FFmpeg's `output` arguments, and `sound` or else `mended_sound` for its sound.

    Players close up gaps and stop at a bad packet, and FFmpeg can lose its place where the format or the clock
    changes. Such sound is mended: it comes from the decoder that analysis uses.
    """
    source = input_arguments(recording)
    picture = ["-map", f"0:{recording.picture.stream}"] if recording.picture else []
    track = ["-map", f"0:a:{recording.sound.track}"]
    if (end := _end_if_unbroken(recording, progress)) is not None:
        with suppress(FFmpegFailedError):
            run_ffmpeg([*source, *picture, *track, *sound, *output], out, seconds=seconds, progress=progress)
            if abs(probe(out).sound.end - end) < _LARGEST_DISAGREEMENT_SECONDS:
                return
    with tempfile.NamedTemporaryFile(dir=out.parent) as samples:
        _write_samples(recording, samples, progress)
        raw = ["-f", "s16le", "-ar", str(SOUND_RATE), "-ch_layout", "stereo", "-i", file_url(Path(samples.name))]
        if recording.picture and recording.container in _TIMED_FROM_STREAMS_IN_USE:
            source = ["-itsoffset", f"{recording.picture.start:.6f}", *source]
        arguments = [*source, *raw, *picture, "-map", "1:a", *mended_sound, *output]
        run_ffmpeg(arguments, out, seconds=seconds, progress=progress)


def _end_if_unbroken(recording: Recording, progress: Progress) -> float | None:
    end = 0.0
    try:
        for block in decode_sound(recording, strict=True):
            progress(0)
            if block.follows_a_break:
                return None
            end = block.end_sample / SAMPLE_RATE
    except av.FFmpegError:
        return None
    return end


def _write_samples(recording: Recording, file: IO[bytes], progress: Progress) -> None:
    """Write 16-bit stereo, each block at its own place. What is passed over reads back as silence."""
    for block in decode_sound(recording, rate=SOUND_RATE):
        progress(0)
        samples = block.samples[:, max(-block.first_sample, 0) :]
        file.seek(max(block.first_sample, 0) * _BYTES_PER_SAMPLE)
        file.write((samples.T.clip(-1, 1) * 32767).round().astype("<i2").tobytes())
    file.flush()
