"""Write a whole recording into another container, on the clock by which it was analysed."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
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


class _BrokenSoundError(Exception):
    pass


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
    with suppress(FFmpegFailedError, _BrokenSoundError), _checking_sound(recording) as check:
        if recording.splices:
            raise _BrokenSoundError

        def while_unbroken(fraction: float) -> None:
            if check.done():
                check.result()
            progress(fraction)

        run_ffmpeg([*source, *picture, *track, *sound, *output], out, seconds=seconds, progress=while_unbroken)
        while not wait([check], timeout=0.25).done:
            progress(1)
        if abs(probe(out).sound.end - check.result()) < _LARGEST_DISAGREEMENT_SECONDS:
            return
    with tempfile.NamedTemporaryFile(dir=out.parent) as samples:
        _write_samples(recording, samples, progress)
        raw = ["-f", "s16le", "-ar", str(SOUND_RATE), "-ch_layout", "stereo", "-i", file_url(Path(samples.name))]
        if recording.picture and recording.container in _TIMED_FROM_STREAMS_IN_USE:
            source = ["-itsoffset", f"{recording.picture.start:.6f}", *source]
        arguments = [*source, *raw, *picture, "-map", "1:a", *mended_sound, *output]
        run_ffmpeg(arguments, out, seconds=seconds, progress=progress)


def seekable(recording: Recording, copy: Path, progress: Progress) -> Recording:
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


@contextmanager
def _checking_sound(recording: Recording) -> Iterator[Future[float]]:
    """Decode the sound beside FFmpeg's work, which takes about as long. The result is where the sound ends."""
    is_over = threading.Event()

    def end_of_unbroken_sound() -> float:
        end = 0.0
        try:
            for block in decode_sound(recording, strict=True):
                if block.follows_a_break or is_over.is_set():
                    raise _BrokenSoundError
                end = block.end_sample / SAMPLE_RATE
        except av.FFmpegError as error:
            raise _BrokenSoundError from error
        return end

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(end_of_unbroken_sound)
        finally:
            is_over.set()


def _write_samples(recording: Recording, file: IO[bytes], progress: Progress) -> None:
    """Write 16-bit stereo, each block at its own place. What is passed over reads back as silence."""
    for block in decode_sound(recording, rate=SOUND_RATE):
        progress(0)
        samples = block.samples[:, max(-block.first_sample, 0) :]
        file.seek(max(block.first_sample, 0) * _BYTES_PER_SAMPLE)
        file.write((samples.T.clip(-1, 1) * 32767).round().astype("<i2").tobytes())
    file.flush()
