"""The sound of a generated match: a crowd, a wordless commentator, chants and whistles."""

from collections.abc import Iterator

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.generated.script import ATTEMPT, CHANT, GOAL, WHISTLE, Happening, Script

_BLOCK_SECONDS = 4
_MURMUR = 0.02
_CYCLE = np.arange(2048) / 2048
_VOWEL = np.sum([np.sin(2 * np.pi * number * _CYCLE) / number**1.3 for number in range(1, 14)], axis=0)
_TUNE_HZ = np.array([262, 330, 392, 392, 330, 349, 294, 262])
_NOTE_SECONDS = 0.5


def sound_blocks(script: Script, sample_rate: int) -> Iterator[FloatArray]:
    """Yield the match's sound in order: (2, samples) each."""
    random = np.random.default_rng([script.seed, 1])
    total, size, voice_phase = round(script.duration * sample_rate), _BLOCK_SECONDS * sample_rate, 0.0
    for first in range(0, total, size):
        seconds = np.arange(first, min(first + size, total)) / sample_rate
        roar, centre = np.zeros(len(seconds)), np.zeros(len(seconds))
        for happening in script.happenings:
            if seconds[0] < happening.time + happening.length and happening.time < seconds[-1]:
                since = seconds - happening.time
                gain = 10 ** (happening.rise_db / 20) * _envelope(happening, since)
                if happening.kind in (GOAL, ATTEMPT):
                    roar += gain
                elif happening.kind == CHANT:
                    centre += gain * _chant(since)
                elif happening.kind == WHISTLE:
                    centre += gain * np.sin(2 * np.pi * 3100 * since + 3 * np.sin(2 * np.pi * 35 * since))
        excitement = np.minimum(roar / 6, 1)
        cycles = voice_phase + np.cumsum(_wander(random, seconds, 5, 105, 150) * (1 + 0.7 * excitement)) / sample_rate
        voice_phase = float(cycles[-1] % 1)
        centre += _voice(cycles) * _wander(random, seconds, 8, -0.6, 1.3).clip(0) * (1 + 2 * excitement)
        swell = 1 + 0.1 * np.sin(seconds / 7 + script.seed)
        crowd = swell * _noise(random, len(seconds), sample_rate, 600)
        if roar.any():
            crowd += roar * _noise(random, len(seconds), sample_rate, 900)
        yield (_MURMUR * (crowd + centre)).clip(-1, 1).astype(np.float32)


def _envelope(happening: Happening, since: FloatArray) -> FloatArray:
    length = happening.length
    if happening.kind in (GOAL, ATTEMPT):
        return np.interp(since, [0, 0.4, 0.4 * length, length], [0, 1, 0.8, 0])
    return np.interp(since, [0, 0.03 * length, 0.97 * length, length], [0, 1, 1, 0])


def _noise(random: np.random.Generator, count: int, sample_rate: int, centre_hz: float) -> FloatArray:
    """Return stereo noise of unit power that falls away on both sides of `centre_hz`, as a crowd's does."""
    hz = np.fft.rfftfreq(count, 1 / sample_rate) / centre_hz
    shape = hz / (1 + hz**2.3)
    spectrum = random.standard_normal((2, 2 * len(hz)), np.float32).view(np.complex64) * shape.astype(np.float32)
    noise = np.fft.irfft(spectrum, count)
    return noise / max(float(noise.std()), 1e-9)


def _wander(random: np.random.Generator, seconds: FloatArray, per_second: int, low: float, high: float) -> FloatArray:
    turns = np.linspace(seconds[0], seconds[0] + _BLOCK_SECONDS, per_second * _BLOCK_SECONDS)
    values = random.uniform(low, high, len(turns))
    # Blocks meet at a fixed value, so that nothing clicks between them.
    values[[0, -1]] = low
    return np.interp(seconds, turns, values)


def _voice(cycles: FloatArray) -> FloatArray:
    wave: FloatArray = _VOWEL[(cycles * len(_VOWEL)).astype(np.int64) % len(_VOWEL)]
    return wave


def _chant(since: FloatArray) -> FloatArray:
    note, within = np.divmod(since / _NOTE_SECONDS, 1)
    cycles = _TUNE_HZ[note.astype(int) % len(_TUNE_HZ)] * within * _NOTE_SECONDS
    singers = np.sum([_voice(cycles * detune + 7 * detune) for detune in np.linspace(0.97, 1.03, 7)], axis=0)
    chant: FloatArray = 0.45 * singers * np.sqrt(np.sin(np.pi * within).clip(0))
    return chant
