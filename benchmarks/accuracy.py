"""The detectors on the real recordings in SADC_SAMPLES."""

import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.measuring import print_table
from sadc_platform.engine.detectors import loudness
from sadc_platform.engine.detectors.hearing import Hearing
from tests.support import real_sound
from tests.support.labelled import write_clip_labels
from tests.support.recordings import features_in, write_wav
from tests.support.server import SADC, clean_environment

SHUFFLE = int(os.environ.get("SADC_SHUFFLE", 0))
_MODELS = {
    "spotter": ["--kind", "spotter"],
    "resnet50": ["--kind", "resnet50"],
    "resnet50, mel": ["--kind", "resnet50", "--recipe", "mel"],
    "resnet50, mfcc": ["--kind", "resnet50", "--recipe", "mfcc"],
    "densenet121": ["--kind", "densenet121"],
}


def _samples():
    if not os.environ.get("SADC_SAMPLES"):
        print("Accuracy was not measured: set SADC_SAMPLES to the folder of real recordings.\n")
        return None
    return Path(os.environ["SADC_SAMPLES"])


def model_accuracy():
    """Join the athletics clips into five matches, and score each with models that learnt from the other four."""
    if not (samples := _samples()):
        return
    names, clips, is_event = real_sound.athletics_clips(samples)
    folds = np.array_split(np.random.default_rng(SHUFFLE).permutation(len(clips)), 5)
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        matches = [write_wav(folder / f"match-{number}.wav", clips[fold].ravel()) for number, fold in enumerate(folds)]

        def sadc(*arguments):
            command, environment = [*SADC, *map(str, arguments)], clean_environment(folder / "data")
            return subprocess.run(command, env=environment, check=True, capture_output=True).stdout

        def score(title, match, *options):
            scores[title].append(json.loads(sadc("detect", match, "--format", "json", *options))["scores"])

        for left_out, match in enumerate(matches):
            kept = [number for number in range(5) if number != left_out]
            ways = {
                "joined": {matches[number]: is_event[folds[number]] for number in kept},
                "clips": {samples / "athletics" / names[at]: is_event[[at]] for number in kept for at in folds[number]},
            }
            for way, recordings in ways.items():
                labels = write_clip_labels(folder / "labels.csv", recordings, real_sound.CLIP_SECONDS)
                sadc("add", "--team", f"{way}-{left_out}", *recordings, labels)
                for title, options in list(_MODELS.items())[: None if way == "joined" else 2]:
                    sadc("train", "--team", f"{way}-{left_out}", *options, "--window", 10, "--out", folder / "model")
                    score(f"{title}, from {way}", match, "--model", folder / "model")
            score("excitement", match)
            scores["loudness"].append(loudness.level_db(Hearing(features_in(match))))
    rows = []
    for title, by_match in scores.items():
        peaks, truths = list(map(real_sound.clip_peaks, by_match)), [is_event[fold] for fold in folds]
        aucs, pooled = list(map(roc_auc_score, truths, peaks)), roc_auc_score(*map(np.concatenate, (truths, peaks)))
        rows.append([title, f"{statistics.mean(aucs):.3f} ({min(aucs):.2f} to {max(aucs):.2f})", f"{pooled:.3f}"])
    print_table(["Detector", "Mean AUC of the five matches", "AUC of all clips together"], *rows)


def accuracy():
    if not (samples := _samples()):
        return
    with tempfile.TemporaryDirectory() as folder:
        errors = real_sound.onset_errors(samples).values()
        aucs = real_sound.athletics_aucs(samples, Path(folder))
        margins = sorted(
            goal - chant for goal, chant in real_sound.goal_and_chant_scores(samples, Path(folder)).values()
        )
    print_table(
        ["Check", "Result"],
        ["Top moment from the onset, at worst", f"{max(map(abs, errors)):.2f} s in {len(errors)} goals"],
        ["Athletics AUC", f"{statistics.mean(aucs):.3f} ({min(aucs):.3f} to {max(aucs):.3f})"],
        ["Goal's score less a chant's", f"{margins[0]:.2f} to {margins[-1]:.2f} over {len(margins)} chants"],
    )
