import json
import shutil

from apps.operations.demo import demo_script
from tests.support.recordings import ffmpeg
from tests.support.server import Server


def test_add_copies_a_folder_goes_on_past_a_bad_file_and_adds_nothing_twice(sadc, short_clip, tmp_path):
    (folder := tmp_path / "season" / "away").mkdir(parents=True)
    shutil.copy(short_clip, folder / "CUP.M4A")
    ffmpeg(folder / "radio.mp3", "-i", short_clip)
    for name in ("broken.mp4", "notes.txt", "._CUP.M4A"):
        (folder / name).write_text("not a recording")

    first = sadc("add", "--team", "under-12", "season")
    assert first.stdout.splitlines() == ["CUP: added, 0:20, moments: 1", "radio: added, 0:20, moments: 1"]
    assert first.returncode == 1
    assert [line.partition(":")[0] for line in first.stderr.splitlines()] == ["Error", "Skipped season/away/notes.txt"]

    again = sadc("add", "--team", "Under 12", folder / "CUP.M4A")
    assert (again.returncode, again.stdout) == (0, "CUP: already there, 0:20, moments: 1\n")
    assert (folder / "CUP.M4A").read_bytes() == short_clip.read_bytes()

    stored = Server(tmp_path)
    assert stored.query("SELECT slug, name FROM accounts_team") == [("under-12", "Under 12")]
    assert stored.query("SELECT status FROM jobs_job") == [("done",)] * 3
    assert all(name in stored.files() for (name,) in stored.query("SELECT playback FROM matches_part"))


def test_demo_makes_matches_whose_known_events_are_found_and_says_they_are_generated(sadc, tmp_path):
    lines = sadc("demo").stdout.splitlines()
    assert [int(line.split()[-1]) for line in lines] == [
        len(demo_script(seed).times("Goal", "Goal attempt")) for seed in (1, 2, 3)
    ]
    assert all("generated" in line for line in lines)
    assert sadc("demo").stdout.splitlines() == lines


def test_add_imports_label_files_all_or_nothing_and_only_once(sadc, short_clip, tmp_path):
    (folder := tmp_path / "cup").mkdir()
    shutil.copy(short_clip, folder / "match1.m4a")
    rows = "Event name,Start time (sec.),End time (sec.),File name\nGoal,5,14,Match1.mp3\nThrow-in,16,17,Match1.mp3\n"
    (folder / "a.csv").write_text(rows + "Goal,1,2,Other.mp3\n")
    refused = sadc("add", "--team", "club", "cup")
    assert (refused.returncode, Server(tmp_path).query("SELECT id FROM annotations_mark")) == (1, [])
    assert "Other.mp3: No analysed match has this name" in refused.stderr

    (folder / "a.csv").write_text(rows)
    assert (
        sadc("add", "--team", "club", folder / "a.csv").stdout == "a.csv: labels added: 2, new event types: Throw-in\n"
    )
    assert sadc("add", "--team", "club", "cup").stdout.endswith("a.csv: labels added: 0, already there: 2\n")
    assert Server(tmp_path).query('SELECT start, "end" FROM annotations_event ORDER BY 1') == [(5, 15), (16, 18)]


def test_soccernet_halves_find_their_own_recordings_or_take_kick_offs(sadc, short_clip, tmp_path):
    rows = [{"gameTime": f"{half} - 00:03", "label": "Goal", "position": "3000"} for half in (1, 2)]
    for folder, names in (("halves", ["1_720p.m4a", "2_720p.m4a"]), ("whole", ["final.m4a"])):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "Labels-v2.json").write_text(json.dumps({"annotations": rows}))
        for name in names:
            shutil.copy(short_clip, tmp_path / folder / name)
    assert "Use --kick-offs" in sadc("add", "--team", "club", "halves", "whole").stderr
    assert sadc("add", "--team", "club", "--kick-offs", "0:00,0:10", "whole").returncode == 0
    placed = "SELECT title, time FROM annotations_event JOIN matches_match m ON m.id = match_id ORDER BY 1, 2"
    assert Server(tmp_path).query(placed) == [("1_720p", 3), ("2_720p", 3), ("final", 3), ("final", 13)]


def test_join_makes_one_match_that_a_label_file_beside_it_goes_to(sadc, season, tmp_path):
    (folder := tmp_path / "final").mkdir()
    for name, path in zip(("Cup - 2nd half.m4a", "Cup - 1st half.m4a"), season, strict=False):
        (folder / name).symlink_to(path)
    (folder / "labels.txt").write_text("200\t210\tGoal\n")
    result = sadc("add", "--team", "club", "--join", folder)
    assert "Cup: joined as Cup - 1st half.m4a + Cup - 2nd half.m4a, 6:00, moments: 8" in result.stdout
    assert "labels added: 1" in result.stdout
    assert "joined" not in sadc("add", "--team", "club", "--join", folder).stdout
