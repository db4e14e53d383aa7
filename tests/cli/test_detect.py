import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from sadc_platform.engine.generated.script import ATTEMPT, GOAL
from sadc_platform.engine.media.probe import probe
from tests.support.recordings import RATE, read_mono, write_wav


def test_json_has_the_documented_shape_and_no_data_folder_is_made(sadc, match_video, script, tmp_path):
    result = sadc("detect", match_video, "--format", "json")
    found = json.loads(result.stdout)
    assert (result.stderr, found["model"], round(found["duration"])) == ("", "excitement", 180)
    assert len(found["scores"]) == np.ceil(found["duration"])
    assert [set(event) for event in found["events"]] == [{"label", "time", "start", "end", "score"}] * 4
    assert sorted(event["time"] for event in found["events"]) == pytest.approx(script.times(GOAL, ATTEMPT), abs=1)
    assert not (tmp_path / "data").exists()


def test_it_loads_no_heavy_library(sadc, short_clip):
    imports = sadc("detect", short_clip, PYTHONPROFILEIMPORTTIME="1").stderr
    assert "numpy" in imports
    heavy = ("django", "celery", "librosa", "moviepy", "opentimelineio", "scipy", "tensorflow")
    assert not [name for name in heavy if name in imports]


def test_the_table_and_the_score_limit(sadc, match_video):
    rows = [line.split() for line in sadc("detect", match_video, "--min-score", 0.8).stdout.splitlines()]
    assert [row[:2] for row in rows] == [["Rank", "Time"], ["1", "2:10"], ["2", "0:43"]]


def test_several_files_are_one_match_even_if_a_goal_spans_the_join(sadc, match_video, script, tmp_path):
    sound, join = read_mono(match_video), int((script.times(GOAL)[0] + 2.013) * RATE)
    halves = [write_wav(tmp_path / "-a: 1.wav", sound[:join]), write_wav(tmp_path / "b%d'.wav", sound[join:])]
    found = json.loads(sadc("detect", "--format=json", "--reel=-reel.m4a", "--", *(h.name for h in halves)).stdout)
    assert sorted(event["time"] for event in found["events"]) == pytest.approx(script.times(GOAL, ATTEMPT), abs=1)
    seconds = sum(event["end"] - event["start"] for event in found["events"])
    assert probe(tmp_path / "-reel.m4a").duration == pytest.approx(seconds, abs=0.2)


def test_a_reel_replaces_an_earlier_reel_but_never_a_recording(sadc, match_video, tmp_path):
    for seconds in (60, 20):
        assert sadc("detect", match_video, "--reel", "reel.mp4", "--reel-seconds", seconds).returncode == 0
        assert seconds - 8 < probe(tmp_path / "reel.mp4").duration <= seconds
    first_half = shutil.copy(match_video, tmp_path / "first.mp4")
    assert "left alone" in sadc("detect", "--reel", first_half, match_video).stderr
    assert first_half.read_bytes() == match_video.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first.mp4", "reel.mp4"]


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["missing.mp4"], {}, "does not exist"),
        (["notes.mp4"], {}, "notes.mp4: This is a PDF"),
        (["quiet.wav", "--reel", "a.mp4"], {}, "nothing to put in a reel"),
        (["quiet.wav", "--reel", "a.gif"], {}, "must end in .mp4"),
        (["quiet.wav", "--reel", "nowhere/a.mp4"], {}, "does not exist"),
        (["quiet.wav", "--format", "xml"], {}, "'xml' is not one of"),
        (["quiet.wav"] * 9, {"SADC_MAX_MATCH_HOURS": "0.01"}, "limit of 0:36"),
        (["quiet.wav"], {"SADC_MAX_MATCH_HOURS": "six"}, "SADC_MAX_MATCH_HOURS must be a number"),
    ],
)
def test_bad_input_gives_one_line_that_names_the_cause(sadc, tmp_path, arguments, environment, cause):
    (tmp_path / "notes.mp4").write_text("%PDF-1.7")
    write_wav(tmp_path / "quiet.wav", np.zeros(10 * RATE))
    result = sadc("detect", *arguments, **environment)
    [line] = result.stderr.splitlines()
    assert result.returncode != 0
    assert cause in line


def test_manage_py_offers_the_same_commands(sadc, short_clip):
    manage = [sys.executable, Path(__file__).parents[2] / "manage.py"]
    assert sadc("detect", short_clip, command=manage).stdout == sadc("detect", short_clip).stdout != ""
