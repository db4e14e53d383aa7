"""The built-in detector. It needs no training: `docs/detector.md` gives the reasoning."""

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray, running_mean, running_quantile
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.ranking import find_moments, scores_per_second
from sadc_platform.engine.detectors.singing import CONTEXT_SECONDS, sung_share
from sadc_platform.engine.detectors.voice import raised_semitones
from sadc_platform.engine.detectors.whistles import whistle_times, whistling
from sadc_platform.engine.features.background import CROWD_BANDS, Background, estimate_background
from sadc_platform.engine.features.frames import FRAME_RATE, Features, Frames

NAME, TITLE = "excitement", "Excitement"

DB_PER_RAISED_SEMITONE = 0.3

# The rise that scores 0.5 follows how restless the match is, within these bounds.
NOTABLE_RISE_DB = (3.0, 6.0)

_PIECE_SECONDS = 300


def detect(features: Features, background: Background | None = None) -> Detection:
    frames = features.frames
    background = background or estimate_background(frames)
    roar_db, sung, is_whistle = _listen(frames, background)

    # Medians pass over kicks, claps and single words, and keep an onset where it is. The long one favours a roar
    # that lasts, as a goal's does.
    brief_db, lasting_db = (running_quantile(roar_db, int(seconds * FRAME_RATE) + 1, 0.5) for seconds in (1.5, 6))
    excitement_db = running_mean(0.6 * brief_db + 0.4 * lasting_db, 5)
    excitement_db += DB_PER_RAISED_SEMITONE * raised_semitones(frames)
    excitement_db -= sung * np.maximum(excitement_db, 0)

    # Softplus, so that seconds below the background keep their order too.
    strength = np.logaddexp(0, excitement_db) / _notable_rise_db(excitement_db[background.audible])
    strength *= running_mean(background.audible.astype(np.float32), FRAME_RATE) > 0
    return Detection(
        model=NAME,
        duration=features.duration,
        scores=scores_per_second(strength, rate=FRAME_RATE),
        moments=find_moments(strength, rate=FRAME_RATE, duration=features.duration),
        whistles=whistle_times(is_whistle),
    )


def _listen(frames: Frames, background: Background) -> tuple[FloatArray, FloatArray, BoolArray]:
    """Take the measures that need every band, a piece at a time so that memory does not grow with the match."""
    size, context = _PIECE_SECONDS * FRAME_RATE, CONTEXT_SECONDS * FRAME_RATE
    pieces = []
    for start in range(0, len(frames), size):
        lead = min(start, context)
        rise_db = background.rise_db(frames, start - lead, start + size + context)
        pieces.append([measure(rise_db)[lead : lead + size] for measure in (_roar_db, sung_share, whistling)])
    roar_db, sung, is_whistle = (np.concatenate(column) for column in zip(*pieces, strict=True))
    return roar_db, sung, is_whistle


def _roar_db(rise_db: FloatArray) -> FloatArray:
    """Return the rise between the harmonics, which a roar fills and a song, horn or whistle does not."""
    # Lossy codecs drop quiet bands altogether, which says nothing about the crowd.
    bands = np.maximum(running_mean(rise_db[:, CROWD_BANDS], 3), -15)
    gaps: FloatArray = np.minimum(np.minimum(bands[:, :-2], bands[:, 1:-1]), bands[:, 2:]).mean(axis=1)
    # In plain noise the lowest of three bands lies this far below their mean.
    return gaps + 0.9


def _notable_rise_db(excitement_db: FloatArray) -> float:
    if not excitement_db.size:
        return NOTABLE_RISE_DB[0]
    # The spread is taken below the median, where there are no reactions to inflate it.
    low, middle = np.quantile(excitement_db, [0.16, 0.5])
    return float(np.clip(1.5 * (middle - low), *NOTABLE_RISE_DB))
