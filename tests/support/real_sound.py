"""The detector's figures on the real recordings. Tests hold them to their targets, and benchmarks print them."""

import csv

import numpy as np

from tests.support.recordings import RATE, detect_in, read_mono, write_wav

CLIP_SECONDS = 10


def _rows(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


def onset_errors(samples):
    """Return, by file name, how far the top moment is from the goal's onset."""
    onsets = {samples / "amateur-goals" / name: float(at) for name, at in _rows(samples / "amateur-goals/onsets.csv")}
    onsets[samples / "stadium/goal.flac"] = 5.5
    return {path.name: detect_in(path).moments[0].time - onset for path, onset in onsets.items()}


def athletics_clips(samples):
    """Return the clips' file names, their sound, and whether each is a highlight."""
    rows = _rows(samples / "athletics/labels.csv")
    clips = np.stack([np.resize(read_mono(samples / "athletics" / row[3]), CLIP_SECONDS * RATE) for row in rows])
    return np.array([row[3] for row in rows]), clips, np.array([row[0] == "Event" for row in rows])


def clip_peaks(scores):
    return np.reshape(scores, (-1, CLIP_SECONDS)).max(axis=1)


def athletics_aucs(samples, scratch, shuffles=5):
    _, clips, is_event = athletics_clips(samples)
    aucs = []
    for seed in range(shuffles):
        order = np.random.default_rng(seed).permutation(len(clips))
        scores = detect_in(write_wav(scratch / "joined.wav", clips[order].ravel())).scores
        peaks = clip_peaks(scores)
        aucs.append(float(np.mean(peaks[is_event[order], None] > peaks[~is_event[order]])))
    return aucs


def loudest(sound, seconds):
    size = int(seconds * RATE)
    return max(sound[start : start + size].std() for start in range(0, len(sound) - size, size // 8))


def ambience(samples, seconds):
    sound = np.resize(read_mono(samples / "stadium/ambience-1.flac"), seconds * RATE)
    return sound * 0.01 / sound.std()


def goal_and_chant_scores(samples, scratch):
    """Mix each chant into ambience, as loud throughout as the goal's loudest 2 s. Return both peaks by name."""
    goal = read_mono(samples / "stadium/goal.flac")
    scores = {}
    for path in [*sorted((samples / "chants").iterdir()), samples / "stadium/crowd-singing.flac"]:
        chant, mix = read_mono(path), ambience(samples, 240)
        mix[40 * RATE :][: len(chant)] += chant * 0.04 / chant.std()
        mix[180 * RATE :][: len(goal)] += goal * 0.04 / loudest(goal, 2)
        by_second = detect_in(write_wav(scratch / "mix.wav", mix)).scores
        scores[path.name] = (float(by_second[170:].max()), float(by_second[:170].max()))
    return scores
