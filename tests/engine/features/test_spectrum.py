from itertools import pairwise

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.features.frames import FRAME, LOWEST_PITCH_HZ, PITCH_STEPS_PER_OCTAVE, to_db
from sadc_platform.engine.features.mel import MEL_FILTERS
from sadc_platform.engine.features.spectrum import HOP, OVERHANG, WINDOW, measure, measure_stream
from sadc_platform.engine.media.decode import SAMPLE_RATE, SoundBlock

NOISE = np.random.default_rng(0).normal(0, 0.1, (2, 40 * HOP)).astype(np.float32)


def test_levels_are_librosas_log_mel():
    power = np.abs(librosa.stft(NOISE, n_fft=WINDOW, hop_length=HOP, center=False) * 4 / WINDOW) ** 2
    expected = librosa.power_to_db(MEL_FILTERS @ power.sum(axis=0), top_db=None).T
    np.testing.assert_allclose(to_db(measure(NOISE)["mel"]), expected, atol=0.26)


@given(st.lists(st.tuples(st.integers(0, NOISE.shape[1]), st.booleans()), max_size=10))
def test_streaming_in_any_blocks_with_any_gaps_equals_one_pass(cuts):
    edges = [(0, True), *sorted(cuts), (NOISE.shape[1], True)]
    whole, blocks = np.zeros_like(NOISE), []
    for (start, is_kept), (stop, _) in pairwise(edges):
        if is_kept and stop > start:
            whole[:, start:stop] = NOISE[:, start:stop]
            blocks.append(SoundBlock(start, NOISE[:, start:stop]))
    streamed = np.zeros(44, FRAME)
    for first, frames, _ in measure_stream(blocks):
        streamed[first : first + len(frames)] = frames
    expected = measure(np.pad(whole, [(0, 0), (OVERHANG, OVERHANG)]))
    np.testing.assert_allclose(streamed["mel"][:40].astype(int), expected["mel"], atol=1)
    np.testing.assert_array_equal(streamed["peak"][:40], expected["peak"])


@pytest.mark.parametrize("hz", [110, 180, 320])
def test_a_voice_gives_its_pitch(hz):
    seconds = np.arange(NOISE.shape[1]) / SAMPLE_RATE
    voice = sum(np.sin(2 * np.pi * hz * number * seconds) / number for number in range(1, 15))
    frames = measure((0.1 * voice + 0.1 * NOISE).astype(np.float32))
    heard = LOWEST_PITCH_HZ * 2 ** (np.median(frames["pitch"]) / PITCH_STEPS_PER_OCTAVE)
    assert heard == pytest.approx(hz, rel=0.03)
    assert frames["voicing"].min() > measure(NOISE)["voicing"].max()


@pytest.mark.filterwarnings("error")
def test_a_sample_that_is_not_a_number_spoils_only_its_own_frames():
    broken = NOISE.copy()
    broken[0, [500, 600]] = np.nan, np.inf
    np.testing.assert_array_equal(measure(broken)[1:], measure(NOISE)[1:])
