"""Training on a generated set of the paper's size, and inference in a warm worker."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.inputs import FOLDER, full_match, paper_sized_set
from benchmarks.measuring import print_table, seconds_and_megabytes, seconds_for
from tests.support.server import SADC, TEAM, clean_environment

EPOCHS = 40
DATA = FOLDER / "paper-team"
_ENVIRONMENT = clean_environment(DATA)


def _add(*paths):
    return seconds_for([*SADC, "add", "--team", TEAM, *paths], env=_ENVIRONMENT)


def _train(kind):
    return seconds_and_megabytes([*SADC, "train", "--team", TEAM, "--kind", kind], env=_ENVIRONMENT)


def _output_of(*arguments):
    return subprocess.run([sys.executable, *arguments], env=_ENVIRONMENT, check=True, capture_output=True).stdout


def _latest_summary():
    with closing(sqlite3.connect(DATA / "sadc.sqlite3")) as database:
        return json.loads(database.execute("select summary from training_dataset order by number desc").fetchone()[0])


def training():
    folder = paper_sized_set()
    shutil.rmtree(DATA, ignore_errors=True)
    _add(folder)
    runs = {"resnet50, first time": _train("resnet50")}
    before = _latest_summary()
    (change := FOLDER / "one-more-label.csv").write_text("Event name,Start,End,File name\nGoal,2,4,match-01.m4a\n")
    _add(change)
    runs["resnet50, after a label change"] = _train("resnet50")
    assert _latest_summary()["total"]["key_moments"] == before["total"]["key_moments"] + 1
    runs["spotter"] = _train("spotter")

    windows = before["sides"][0]["windows"]
    paper = EPOCHS * float(_output_of(Path(__file__).parent / "baselines/paper_epoch.py", str(windows)))
    print_table(
        ["sadc train", "Seconds", "Peak MB", "Against the paper's way"],
        *(
            [name, f"{seconds:.1f}", f"{megabytes:.0f}", f"{paper / seconds:.1f}x" if "resnet" in name else ""]
            for name, (seconds, megabytes) in runs.items()
        ),
        [f"The paper's way: {EPOCHS} times one epoch of {windows} pictures", f"{paper:.0f}", "", ""],
    )


def inference():
    if not DATA.exists():
        training()
    _add(full_match())
    seconds = json.loads(_output_of("-m", "benchmarks.warm_worker"))
    bare = min(seconds["bare 8"], seconds["bare 32"])
    print_table(
        ["90 minutes, warm", "Seconds", "Against the bare pass"],
        ["ResNet-50's bare forward pass, in batches of 8 or 32, whichever is faster", f"{bare:.2f}", ""],
        ["A whole resnet50 job, nothing cached", f"{seconds['resnet50']:.2f}", f"{seconds['resnet50'] / bare:.2f}x"],
        ["A whole spotter job", f"{seconds['spotter']:.2f}", ""],
    )
