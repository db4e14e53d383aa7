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
    assert [line.partition(":")[0] for line in first.stderr.splitlines()] == ["Skipped season/away/notes.txt", "Error"]

    again = sadc("add", "--team", "Under 12", folder / "CUP.M4A")
    assert (again.returncode, again.stdout) == (0, "CUP: already there, 0:20, moments: 1\n")
    assert (folder / "CUP.M4A").read_bytes() == short_clip.read_bytes()

    stored = Server(tmp_path)
    assert stored.query("SELECT slug, name FROM accounts_team") == [("under-12", "Under 12")]
    assert stored.query("SELECT status FROM jobs_job") == [("done",)] * 3
    assert all(
        (stored.data / "files" / name).is_file() for (name,) in stored.query("SELECT playback FROM matches_part")
    )


def test_demo_makes_matches_whose_known_events_are_found_and_says_they_are_generated(sadc, tmp_path):
    lines = sadc("demo").stdout.splitlines()
    assert [int(line.split()[-1]) for line in lines] == [
        len(demo_script(seed).times("Goal", "Goal attempt")) for seed in (1, 2, 3)
    ]
    assert all("generated" in line for line in lines)
    assert sadc("demo").stdout.splitlines() == lines
