"""The built-in detector on the real recordings in SADC_SAMPLES."""

import os
import statistics
import tempfile
from pathlib import Path

from benchmarks.measuring import print_table
from tests.support import real_sound


def accuracy():
    if not os.environ.get("SADC_SAMPLES"):
        print("Accuracy was not measured: set SADC_SAMPLES to the folder of real recordings.\n")
        return
    samples = Path(os.environ["SADC_SAMPLES"])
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
