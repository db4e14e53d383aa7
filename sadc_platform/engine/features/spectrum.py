"""Turn samples into frames."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.features.frames import (
    FRAME,
    FRAME_RATE,
    LOWEST_PITCH_HZ,
    PITCH_STEPS_PER_OCTAVE,
    VOICING_STEPS_PER_DB,
    Frames,
    to_bytes,
)
from sadc_platform.engine.features.mel import MEL_FILTERS
from sadc_platform.engine.media.decode import SAMPLE_RATE, SoundBlock

WINDOW = 1024
HOP = SAMPLE_RATE // FRAME_RATE
OVERHANG = (WINDOW - HOP) // 2

# Scaled so that a full-scale tone measures about 0 dB.
_HANN = 4 * np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_VOICE_BINS = slice(5, 128)  # 80 Hz to 2 kHz, where a voice's harmonics stand clear of a crowd
_TINY = np.float32(1e-14)


def _harmonic_combs() -> FloatArray:
    """Return weights that give, for each pitch, how far its harmonics stand above the gaps: (bins, pitches)."""
    hz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)[_VOICE_BINS, None]
    pitches = LOWEST_PITCH_HZ * 2 ** (np.arange(96) / PITCH_STEPS_PER_OCTAVE)
    combs = np.cos(2 * np.pi * hz / pitches) * (hz > 0.75 * pitches) / np.sqrt(hz)
    # Take out what a smooth spectrum would add, so that only ripple counts.
    smooth = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, len(hz)), 4))[0]
    combs -= smooth @ (smooth.T @ combs)
    return np.asarray(2 * combs / np.abs(combs).sum(axis=0), np.float32)


_COMBS = _harmonic_combs()


def measure(samples: FloatArray) -> Frames:
    """Describe every whole window: (2, samples) -> (frames,)."""
    # Floating-point files can hold anything, and one such sample would spoil every level near it.
    samples = np.fmax(np.fmin(samples, 1e6), -1e6)
    windows = sliding_window_view(samples, WINDOW, axis=1)[:, ::HOP]
    # Channels are added as power, so one that is inverted cannot cancel the other.
    power = np.square(np.abs(np.fft.rfft(windows * _HANN, norm="forward"))).sum(axis=0)
    hops = windows[:, :, OVERHANG : OVERHANG + HOP]
    # Half the span from lowest to highest sample is blind to a DC offset.
    peaks = (hops.max(axis=2) - hops.min(axis=2)).max(axis=0) / 2
    harmonics_db = 10 * np.log10(power[:, _VOICE_BINS] + _TINY) @ _COMBS

    frames = np.empty(len(power), FRAME)
    frames["mel"] = to_bytes(10 * np.log10(power @ MEL_FILTERS.T + _TINY))
    frames["peak"] = to_bytes(20 * np.log10(peaks + _TINY))
    frames["pitch"] = harmonics_db.argmax(axis=1)
    frames["voicing"] = (harmonics_db.max(axis=1) * VOICING_STEPS_PER_DB).clip(0, 255)
    return frames


def measure_stream(blocks: Iterable[SoundBlock], *, first_frame: int = 0) -> Iterator[tuple[int, Frames, float]]:
    """Yield (first frame, frames, seconds reached) as sound arrives. Frames that are never yielded are silent."""
    held = np.zeros((2, 0), np.float32)
    next_frame, reached = first_frame, 0.0

    def held_end() -> int:
        return next_frame * HOP - OVERHANG + int(held.shape[1])

    def take(samples: FloatArray) -> Iterator[tuple[int, Frames, float]]:
        nonlocal held, next_frame
        held = np.concatenate([held, samples], axis=1, dtype=np.float32)
        if held.shape[1] >= WINDOW:
            frames = measure(held)
            yield next_frame, frames, reached
            held = held[:, len(frames) * HOP :]
            next_frame += len(frames)

    silence = np.zeros((2, 2 * WINDOW), np.float32)
    for block in blocks:
        if block.first_sample - held_end() > silence.shape[1]:
            if reached:
                yield from take(silence)
            held, next_frame = held[:, :0], block.first_sample // HOP
        yield from take(silence[:, : max(block.first_sample - held_end(), 0)])
        if block.end_sample > held_end():
            reached = block.end_sample / SAMPLE_RATE
            yield from take(block.samples[:, held_end() - block.first_sample :])
    if reached:
        yield from take(silence[:, :WINDOW])
