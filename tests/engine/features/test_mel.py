import librosa
import numpy as np

from sadc_platform.engine.features.mel import BAND_CENTRES_HZ, MEL_FILTERS


def test_the_shipped_filter_bank_is_librosas():
    filters = librosa.filters.mel(sr=16_000, n_fft=1024, n_mels=64, fmin=60, fmax=7600, norm=1)
    np.testing.assert_allclose(MEL_FILTERS, filters, atol=1e-6)
    np.testing.assert_allclose(BAND_CENTRES_HZ, librosa.mel_frequencies(66, fmin=60, fmax=7600)[1:-1], rtol=1e-6)
