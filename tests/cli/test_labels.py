import json
import os
import pty
import subprocess

import pytest

from tests.support.server import SADC

TABLE = "Event name,Start time (sec.),End time (sec.),File name\nGoal,0,40,Match1.mp3\nNo event,41,101,Match1.mp3\n"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text(TABLE)
    return path


def test_json_has_the_documented_shape_and_nothing_heavy_is_loaded(sadc, table, tmp_path):
    result = sadc("labels", table, "--to", "json", PYTHONPROFILEIMPORTTIME="1")
    assert json.loads(result.stdout)["events"] == [
        {"label": "Goal", "start": 0.0, "end": 41.0, "file": "Match1.mp3"},
        {"label": "No event", "start": 41.0, "end": 102.0, "file": "Match1.mp3"},
    ]
    assert not [name for name in ("django", "numpy", "openpyxl") if name in result.stderr]
    assert not (tmp_path / "data").exists()


def test_a_workbook_is_written_and_prints_as_csv(sadc, table):
    assert sadc("labels", table, "--to", "xlsx", "--out", "out.xlsx").stdout == ""
    assert sadc("labels", "out.xlsx").stdout == TABLE


def test_bad_rows_are_one_line_and_nothing_is_printed(sadc, table):
    table.write_text(TABLE + "Goal,soon,9,a\n" * 5)
    result = sadc("labels", table)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "line 4: 'soon'" in result.stderr
    assert "5 rows are bad" in result.stderr


@pytest.mark.parametrize(("options", "second_half"), [([], 2700), (["--kick-offs", "0:00,45:30"], 2730)])
def test_stoppage_time_stays_in_its_half(sadc, tmp_path, options, second_half):
    entries = [("1 - 46:00", "2760123"), ("2 - 00:10", "10000")]
    annotations = [{"gameTime": clock, "position": position, "label": "Goal"} for clock, position in entries]
    (tmp_path / "in.json").write_text(json.dumps({"annotations": annotations}))
    result = sadc("labels", "in.json", "--to", "json", "--out", "out.json", *options)
    assert result.stderr.count("0:00 and 45:00") == (0 if options else 1)
    events = json.loads((tmp_path / "out.json").read_text())["events"]
    assert [(event["period"], event["start"]) for event in events] == [(1, 2760.123), (2, second_half + 10)]
    back = json.loads(sadc("labels", "out.json", "--to", "soccernet", *options).stdout)["annotations"]
    assert [(entry["gameTime"], entry["position"]) for entry in back] == entries


def test_the_input_is_never_overwritten(sadc, table, tmp_path):
    (tmp_path / "link.csv").symlink_to(table)
    assert "left alone" in sadc("labels", table, "--to", "json", "--out", "link.csv").stderr
    assert table.read_text() == TABLE


def test_a_workbook_is_not_printed_to_a_terminal(table):
    screen, terminal = pty.openpty()
    result = subprocess.run([*SADC, "labels", table, "--to", "xlsx"], stdout=terminal, stderr=subprocess.PIPE)
    os.close(terminal)
    os.close(screen)
    assert (result.returncode, b"--out" in result.stderr) == (1, True)
