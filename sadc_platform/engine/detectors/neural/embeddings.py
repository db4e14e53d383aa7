"""Put each window through the frozen backbone once, and keep what comes out."""

import hashlib
import io
from contextlib import suppress
from itertools import islice

import numpy as np

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.detectors.neural.backbones import BATCH_PICTURES, embedder
from sadc_platform.engine.detectors.neural.weights import Weights
from sadc_platform.engine.features.pictures import draw_windows
from sadc_platform.engine.progress import Progress
from sadc_platform.engine.truth import window_edges


def embed_windows(hearing: Hearing, settings: Settings, weights: Weights, progress: Progress) -> FloatArray:
    """Return the embedding of every window, labelled or not: (windows, width)."""
    if hearing.cache is None:
        return _embed(hearing, settings, weights, progress)
    shaped_by = (hearing.fingerprint, settings.window_seconds, settings.recipe, weights.id.sha256, "float32")
    name = f"{settings.kind}-{hashlib.sha256(repr(shaped_by).encode()).hexdigest()[:32]}.npy"
    with suppress(ValueError, EOFError):
        kept: FloatArray = np.load(io.BytesIO(hearing.cache.get(name) or b""))
        return kept
    embeddings, content = _embed(hearing, settings, weights, progress), io.BytesIO()
    np.save(content, embeddings)
    hearing.cache[name] = content.getvalue()
    return embeddings


def _embed(hearing: Hearing, settings: Settings, weights: Weights, progress: Progress) -> FloatArray:
    forward, count = embedder(weights), len(window_edges(hearing.features.duration, settings.window_seconds))
    pictures = draw_windows(hearing.features, hearing.background, settings.window_seconds, settings.recipe)
    batches = []
    for first in range(0, count, BATCH_PICTURES):
        progress(first / count)
        batches.append(forward(np.stack(list(islice(pictures, BATCH_PICTURES)))))
    return np.concatenate(batches)
