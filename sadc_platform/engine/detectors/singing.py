"""Chants and music hold their notes and come round again. Roars and speech do neither."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sadc_platform.engine.arrays import FloatArray, running_mean, running_quantile
from sadc_platform.engine.features.frames import FRAME_RATE
from sadc_platform.engine.features.mel import bands_between

TUNE_BANDS = bands_between(200, 3000)
PHRASE_SECONDS = 4
SHORTEST_PERIOD_SECONDS = 1
LONGEST_PERIOD_SECONDS = 16
CONTEXT_SECONDS = LONGEST_PERIOD_SECONDS + PHRASE_SECONDS

# Each cue, from where speech and roars end to where singing is certain, and the share of a rise it then discounts.
REPEATING_LIKENESS, REPEATING_DISCOUNT = (0.28, 0.55), (0.0, 0.8)
HELD_NOTES_DB, HELD_NOTES_DISCOUNT = (1.4, 2.4), (0.0, 0.4)

NOTE_BANDS = bands_between(200, 1700)
NOTE_FRAMES = 8
SHORTEST_SONG_SECONDS = 8

_RATE = FRAME_RATE // 2

# Movement of less than about a decibel is the grain of the noise, however exactly it repeats.
_GRAIN_DB_SQUARED = 0.6


def sung_share(rise_db: FloatArray) -> FloatArray:
    """Return the share of each frame's rise to put down to singing or music: (frames, bands) -> (frames,)."""
    repeating = np.interp(_repetition(rise_db), REPEATING_LIKENESS, REPEATING_DISCOUNT)
    holding = np.interp(_held_notes_db(rise_db), HELD_NOTES_DB, HELD_NOTES_DISCOUNT)
    # Both cues need seconds of evidence, so they are widened to cover a song's first and last notes.
    return running_quantile(np.maximum(repeating, holding), 4 * FRAME_RATE, 0.9)


def _held_notes_db(rise_db: FloatArray) -> FloatArray:
    """Return the depth of the harmonics that outlast a spoken syllable, where that goes on for a song's length."""
    bands = running_mean(rise_db[:, NOTE_BANDS], 5)
    ripple = (bands - running_mean(bands.T, 7).T)[:, 2:-2]
    lasting = running_mean((ripple * np.roll(ripple, NOTE_FRAMES, axis=0)).mean(axis=1), FRAME_RATE)
    return running_quantile(np.sqrt(lasting.clip(0)), SHORTEST_SONG_SECONDS * FRAME_RATE, 0.25)


def _repetition(rise_db: FloatArray) -> FloatArray:
    """Return how well the phrase around each frame matches one nearby, up to 1: (frames, bands) -> (frames,)."""
    tune = running_mean(rise_db[:, TUNE_BANDS], 4)[::2]
    tune = tune - running_mean(tune, 15)
    # Any two swells resemble each other in loudness, so the shape across bands counts for more.
    tune -= 0.5 * tune.mean(axis=1, keepdims=True)

    seconds, longest = -(-len(tune) // _RATE), LONGEST_PERIOD_SECONDS * _RATE
    padded = np.pad(tune, [(longest, longest + seconds * _RATE - len(tune)), (0, 0)])
    by_second = padded[longest:-longest].reshape(seconds, 1, -1)
    # shifted[second, lag] is that second of the tune as it was, or will be, `lag - longest` steps away.
    every_second = sliding_window_view(padded.ravel(), by_second.shape[2])[:: tune.shape[1]]
    shifted = sliding_window_view(every_second, 2 * longest + 1, axis=0)[::_RATE].transpose(0, 2, 1)
    products = np.vecdot(by_second, shifted) / by_second.shape[2]
    energies = sliding_window_view(np.vecdot(every_second, every_second), 2 * longest + 1)[::_RATE]
    energies = running_mean(energies / by_second.shape[2], PHRASE_SECONDS) + _GRAIN_DB_SQUARED

    likeness = running_mean(products, PHRASE_SECONDS) / np.sqrt(energies * energies[:, longest, None])
    far_enough = np.abs(np.arange(-longest, longest + 1)) >= SHORTEST_PERIOD_SECONDS * _RATE
    best: FloatArray = likeness[:, far_enough].max(axis=1)
    return np.interp(np.arange(len(rise_db)) / FRAME_RATE, np.arange(seconds), best)
