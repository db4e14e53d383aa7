import json

import pytest

from tests.support.labelled import write_script_labels


def test_labelled_files_become_a_model_that_detect_uses_and_evaluate_scores(sadc, season, tmp_path):
    *known, (unseen, script) = season.items()
    labels = write_script_labels(tmp_path / "labels.csv", {path.name: each for path, each in known})
    assert sadc("add", "--team", "club", *dict(known), labels).returncode == 0
    trained = sadc("train", "--team", "club", "--window", 10, "--epochs", 5, "--out", "club.sadc")
    assert trained.stderr == "Wrote club.sadc. Use it with: sadc detect --model\n"
    assert "On one test match" in trained.stdout
    assert all(word in trained.stdout for word in ("Never an event", "Plain loudness", "Excitement", "TP 4"))

    detected = sadc("detect", unseen, "--model", "club.sadc", "--format", "json")
    assert (detected.stderr, json.loads(detected.stdout)["model"]) == ("", "spotter")
    (tmp_path / "found.json").write_text(detected.stdout)
    write_script_labels(labels, {unseen.name: script})
    scored = json.loads(sadc("evaluate", labels, "found.json", "--format", "json").stdout)
    assert scored["windows"]["recall"] == scored["spotting"]["loose"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--team", "nobody"], "There is no team 'nobody'"),
        (["train", "--team", "nobody", "--out", "notes.txt"], "notes.txt exists and is not a model"),
        (["detect", "clip.m4a", "--model", "notes.txt"], "notes.txt: This is not a SADC model file"),
    ],
)
def test_bad_input_gets_one_line(sadc, tmp_path, short_clip, arguments, cause):
    (tmp_path / "notes.txt").write_text("Keep me")
    (tmp_path / "clip.m4a").symlink_to(short_clip)
    result = sadc(*arguments)
    assert (result.returncode, result.stderr.count("\n"), (tmp_path / "notes.txt").read_text()) == (1, 1, "Keep me")
    assert cause in result.stderr
