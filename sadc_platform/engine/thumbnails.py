"""The picture that stands for a match: a frame of it, or its waveform if it has only sound."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from sadc_platform.engine.features.frames import Features, to_db
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.stills import still

WIDTH, HEIGHT = 960, 540
_BARS = 56


def write_thumbnail(recording: Recording, features: Features, seconds: float, out: Path) -> None:
    image = still(recording, seconds, longest_side=WIDTH) or _waveform(features)
    image.save(out, "JPEG", quality=80)


def _waveform(features: Features) -> Image.Image:
    peaks = features.frames["peak"]
    levels_db = to_db(np.maximum.reduceat(peaks, np.arange(_BARS) * len(peaks) // _BARS))
    image = Image.new("RGB", (WIDTH, HEIGHT), "#0d1f1a")
    draw = ImageDraw.Draw(image)
    pitch = WIDTH / (_BARS + 8)
    for bar, height in enumerate(10 ** ((levels_db - levels_db.max()) / 20)):
        left, half = (bar + 4.2) * pitch, 6 + 170 * float(height)
        draw.rounded_rectangle((left, HEIGHT / 2 - half, left + 0.6 * pitch, HEIGHT / 2 + half), 5, fill="#34d399")
    return image
