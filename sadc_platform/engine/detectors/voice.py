"""A commentator's voice goes up when something happens, even where a broadcast's loudness is held level."""

import numpy as np

from sadc_platform.engine.arrays import FloatArray, running_mean
from sadc_platform.engine.features.frames import FRAME_RATE, PITCH_STEPS_PER_OCTAVE, VOICING_STEPS_PER_DB, Frames

# A single voice has harmonics this far above the gaps between them. A crowd blurs its own.
CLEAR_VOICE_DB = 8
LARGEST_GLIDE_SEMITONES = 1.5
LEAST_SPEECH_SECONDS = 10


def raised_semitones(frames: Frames) -> FloatArray:
    """Return how far the voice is above its usual pitch in this match, or 0 where nobody speaks: (frames,)."""
    pitch = frames["pitch"] * np.float32(12 / PITCH_STEPS_PER_OCTAVE)
    is_steady = np.abs(np.diff(pitch, prepend=np.float32(-12))) <= LARGEST_GLIDE_SEMITONES
    is_voiced = is_steady & (frames["voicing"] >= CLEAR_VOICE_DB * VOICING_STEPS_PER_DB)
    if is_voiced.sum() < LEAST_SPEECH_SECONDS * FRAME_RATE:
        return np.zeros(len(frames), np.float32)
    raised = (pitch - np.median(pitch[is_voiced])).clip(-12, 12) * is_voiced
    # Speech is voiced about a third of the time; a few stray frames count for less than that.
    share_voiced = np.maximum(running_mean(is_voiced.astype(np.float32), 3 * FRAME_RATE), 0.3)
    return np.maximum(running_mean(raised, 3 * FRAME_RATE) / share_voiced, 0)
