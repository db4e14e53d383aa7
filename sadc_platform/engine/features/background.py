"""A match's own background, and how far its sound rises above it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sadc_platform.engine.arrays import BoolArray, FloatArray, running_quantile
from sadc_platform.engine.features.frames import FRAME_RATE, MEL_BANDS, Frames, to_db
from sadc_platform.engine.features.mel import bands_between

CROWD_BANDS = bands_between(700, 4000)

BACKGROUND_SECONDS = 600
ANCHOR_SECONDS = 60
SILENCE_BELOW_LOUD_DB = 45

# A flat opening or ending is the recorder's own hiss if it is further below the loud stretches than a crowd falls
# from a cheer, and well below the quiet stretches too.
HISS_BELOW_LOUD_DB = 30
HISS_BELOW_QUIET_DB = 15
HISS_FLAT_WITHIN_DB = 6

# A change of level is a new gain, not a reaction, if it lasts five minutes or up to an end of the recording.
GAIN_STEP_DB = 4.0
GAIN_STEP_SECONDS = 300
SHORTEST_SECTION_SECONDS = 75

_CELL = FRAME_RATE // 2
_CELLS_PER_SECOND = FRAME_RATE // _CELL


@dataclass(frozen=True)
class Background:
    audible: BoolArray  # (frames,)
    anchor_frames: FloatArray  # (anchors,)
    anchor_db: FloatArray  # (anchors, bands)

    def rise_db(self, frames: Frames, start: int, stop: int) -> FloatArray:
        """Return each band's level above the background, with silence as no rise: (stop - start, bands)."""
        mel_db = to_db(frames["mel"][start:stop])
        place = np.interp(np.arange(start, start + len(mel_db)), self.anchor_frames, np.arange(len(self.anchor_db)))
        before = place.astype(int)
        after = np.minimum(before + 1, len(self.anchor_db) - 1)
        weight = (place - before).astype(np.float32)[:, None]
        background_db = self.anchor_db[before] * (1 - weight) + self.anchor_db[after] * weight
        rise: FloatArray = (mel_db - background_db) * self.audible[start:stop, None]
        return rise


def estimate_background(frames: Frames) -> Background:
    """Follow each band's running median, starting afresh wherever the gain changes."""
    level = frames["mel"][:, CROWD_BANDS].mean(axis=1, dtype=np.float32)
    level_db = to_db(level)
    has_signal = level > 1
    loud_db = np.quantile(level_db[has_signal], 0.9) if has_signal.any() else np.inf
    audible = has_signal & (level_db > loud_db - SILENCE_BELOW_LOUD_DB)
    for inwards in (1, -1):
        heard = np.flatnonzero(audible)[::inwards]
        audible[heard[: _opening_hiss_frames(level_db[heard])]] = False

    whole = len(frames) // _CELL * _CELL
    cells = np.flatnonzero(audible[:whole].reshape(-1, _CELL).all(axis=1))
    if not cells.size:
        return Background(np.zeros_like(audible), np.zeros(1), np.zeros((1, MEL_BANDS), np.float32))
    cell_db = to_db(frames["mel"][:whole].reshape(-1, _CELL, MEL_BANDS).mean(axis=1, dtype=np.float32)[cells])

    anchor_frames, anchor_db = [], []
    for first, end in pairwise([0, *_gain_steps(cell_db[:, CROWD_BANDS].mean(axis=1)), len(cells)]):
        places, levels = _running_background(cell_db[first:end], quantile=_quantile(len(cells)))
        anchor_frames += [cells[first] * _CELL, *(cells[first + places[1:]] * _CELL + _CELL - 1)]
        anchor_db += levels
    return Background(audible, np.array(anchor_frames, float), np.array(anchor_db))


def _opening_hiss_frames(level_db: FloatArray) -> int:
    """Return how long the levels open with hiss. A longer stretch than is looked at here counts as a change of gain."""
    if len(level_db) < FRAME_RATE:
        return 0
    steady_db = running_quantile(level_db[: SHORTEST_SECTION_SECONDS * FRAME_RATE], FRAME_RATE + 1, 0.5)
    hiss_db = np.median(level_db[:FRAME_RATE])
    length = int((steady_db > hiss_db + HISS_FLAT_WITHIN_DB).argmax())
    quiet_db, loud_db = np.quantile(level_db[length:], [0.2, 0.9])
    return length if hiss_db < min(loud_db - HISS_BELOW_LOUD_DB, quiet_db - HISS_BELOW_QUIET_DB) else 0


def _quantile(cell_count: int) -> float:
    """Cheering can fill most of a short clip, so there the background is its quieter stretch, not its middle."""
    return float(np.interp(cell_count / _CELLS_PER_SECOND, [30, 180], [0.2, 0.5]))


def _running_background(cell_db: FloatArray, *, quantile: float) -> tuple[np.ndarray, list[FloatArray]]:
    count = len(cell_db)
    width = min(BACKGROUND_SECONDS * _CELLS_PER_SECOND, count)
    places = np.linspace(0, count - 1, count // (ANCHOR_SECONDS * _CELLS_PER_SECOND) + 2).astype(int)
    by_band = np.ascontiguousarray(cell_db.T)
    rank = round(quantile * (width - 1))
    starts = (places - width // 2).clip(0, count - width)
    return places, [np.partition(by_band[:, start : start + width], rank)[:, rank].copy() for start in starts]


def _gain_steps(level_db: FloatArray) -> list[int]:
    """Return the cells at which the whole level moves and stays moved."""
    reach, shortest = GAIN_STEP_SECONDS * _CELLS_PER_SECOND, SHORTEST_SECTION_SECONDS * _CELLS_PER_SECOND
    steady_db = running_quantile(level_db, 9, 0.5)
    found = []
    for cell in range(shortest, len(level_db) - shortest + 1, 20 * _CELLS_PER_SECOND):
        first = max(cell - reach, 0)
        sides = [np.sort(side) for side in (steady_db[first:cell], steady_db[cell : cell + reach])]
        quiet, loud = sorted(sides, key=lambda side: side[len(side) // 2])
        if (step_db := loud[len(loud) // 4] - quiet[len(quiet) * 3 // 5]) > GAIN_STEP_DB:
            middle_db = (loud[len(loud) // 4] + quiet[len(quiet) * 3 // 5]) / 2
            votes = np.sign(level_db[first : cell + reach] - middle_db) * (1 if quiet is sides[0] else -1)
            found.append((step_db, first + int(np.cumsum(votes).argmin()) + 1))
    steps: list[int] = []
    for _, cell in sorted(found, reverse=True):
        if all(abs(cell - edge) >= shortest for edge in (0, len(level_db), *steps)):
            steps.append(cell)
    return sorted(steps)
