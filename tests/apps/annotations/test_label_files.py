import json
import shutil

import pytest

from apps.accounts.models import Team
from apps.annotations.coverage import known_time
from apps.annotations.importing import services
from apps.annotations.models import LabelImport, Mark
from apps.detection.services import detectors_of
from apps.jobs.attempts import attempt_job
from apps.jobs.services import retry
from apps.matches.periods import kick_offs
from sadc_platform.engine.errors import BadInputError
from tests.support.annotating import agreed_events, confirm, do_stretch, mark, page_data, preview, send
from tests.support.recordings import ffmpeg
from workers.runner import do_step, run_in_foreground

HEADER = "Event name,Start time (sec.),End time (sec.),File name\n"
PAPER = HEADER + "Goal,0,40,Match1.mp3\nNo event,41,101,Match1.mp3\nPenalty,458,466,Match1.mp3\n"


def export(client, match, form, **query):
    return client.get(f"{match.get_absolute_url()}labels/export", {"format": form} | query).content


def soccernet(kind="annotations", **extra):
    rows = [
        {"gameTime": f"{half} - 00:20", "label": name, "position": "20000"} | extra
        for half, name in ((1, "Shots on target"), (2, "Throw-in"))
    ]
    return json.dumps({"UrlLocal": "a/b", kind: rows})


def test_the_papers_csv_goes_in_and_comes_out_the_same_and_covers_only_its_rows(admin, open_match):
    previewed = preview(admin, PAPER)
    assert [group.match for group in previewed.context["plan"].groups] == [open_match]
    assert agreed_events(open_match) == []
    assert confirm(admin, previewed).added == 2
    assert known_time(open_match).watched == [(0, 102), (458, 467)]
    assert (
        export(admin, open_match, "paper").decode("utf-8-sig").splitlines()
        == PAPER.replace("Match1.mp3", "match1.m4a").splitlines()
    )


def test_repeating_an_import_adds_only_what_is_new_and_removing_it_takes_that_back(admin, open_match, stored_files):
    before = stored_files()
    first, again, longer = (
        confirm(admin, preview(admin, text)) for text in (PAPER, PAPER, PAPER + "Corner,200,209,Match1.mp3\n")
    )
    assert [(each.added, each.already_there) for each in (first, again, longer)] == [(2, 0), (0, 2), (1, 2)]
    admin.post(f"/imports/{longer.id}/remove/")
    assert [name for name, _ in agreed_events(open_match)] == ["Goal", "Penalty"]
    for each in (first, again):
        admin.post(f"/imports/{each.id}/remove/")
    assert (agreed_events(open_match), known_time(open_match).watched, stored_files()) == ([], [], before)


@pytest.mark.parametrize("form", ["csv", "xlsx", "json", "sportscode", "label-studio", "soccernet"])
def test_details_and_coverage_survive_export_and_import(
    admin, open_match, add_match, team, nine_minutes, tmp_path, form
):
    details = {"side": "home", "player": "=1+1 <b>", "tags": ["far post", "a&b"], "note": 'Said "wow"\n--> twice'}
    made = mark(open_match, "Goal", 43.5, start=33, end=58, **details)
    send(admin, f"{open_match.get_absolute_url()}annotate/work", marks=[made], watched=[[0, 100]])
    content, copy = export(admin, open_match, form), add_match(team, shutil.copy(nine_minutes, tmp_path / "copy.m4a"))
    previewed = preview(admin, content, "exported")
    confirm(admin, previewed, **{f"matches {group.key}": copy.id for group in previewed.context["plan"].groups})
    assert agreed_events(copy)
    assert list(copy.events.values("time", "start", "end", *details)) == [
        {"time": 43.5, "start": 33, "end": 58} | details
    ]
    assert known_time(copy).watched == [(0, 100)]


def test_importing_what_fans_agreed_makes_no_second_event(admin, fans, open_match):
    do_stretch(fans[0], open_match, mark(open_match, "Goal", 43.4, start=33.4, end=58.4))
    confirm(admin, preview(admin, export(admin, open_match, "paper")))
    assert agreed_events(open_match) == [("Goal", 43)]


def test_bad_rows_are_listed_by_line_and_stop_everything_unless_left_out(admin, open_match):
    previewed = preview(admin, PAPER + "Corner,soon,5,Match1.mp3\nCorner,6165,6214,Match1.mp3\n")
    assert [row.place for row in previewed.context["bad_rows"]] == ["line 5", "line 6"]
    assert (confirm(admin, previewed).job, agreed_events(open_match)) == (None, [])
    assert confirm(admin, previewed, skips_bad_rows="on").added == 2


def test_unknown_names_are_mapped_added_or_left_out(admin, open_match, team):
    text = "10\t12\tTor\n20\t22\tThrow-in\n30\t32\tthrow in\n40\t42\tNoise\n50\t52\tcorner kick\n"
    goal = mark(open_match, "Goal", 0)["type"]
    confirm(admin, preview(admin, text, "MATCH1.txt"), **{"types tor": goal, "types noise": "out"})
    assert [name for name, _ in agreed_events(open_match)] == ["Goal", "Throw-in", "Throw-in", "Corner"]
    assert team.event_types.values_list("is_key_moment", "is_retired", "key").get(name="Throw-in") == (False, False, "")
    assert known_time(open_match).is_fully_watched
    assert b"Throw" not in export(admin, open_match, "processed")


def test_a_second_half_is_never_placed_by_guess(admin, open_match):
    previewed = preview(admin, soccernet(), "Labels-v2.json", match=open_match.id)
    assert "kicks off" in previewed.context["plan"].obstacle
    confirm(admin, previewed, **{"offsets 1:": "0:05", "offsets 2:": "5:00"})
    assert agreed_events(open_match) == [("Goal attempt", 25), ("Throw-in", 320)]
    assert kick_offs(open_match) == [5, 300]
    exported = json.loads(export(admin, open_match, "soccernet", kick_offs="0:05, 5:00"))["annotations"]
    assert [row["gameTime"] for row in exported] == ["1 - 00:20", "2 - 00:20"]


def test_a_models_predictions_never_become_labels(admin, open_match):
    for added in (2, 0):
        previewed = preview(admin, soccernet("predictions", confidence="0.9"), "results.json", match=open_match.id)
        assert confirm(admin, previewed, **{"offsets 2:": "5:00"}).added == added
    assert (agreed_events(open_match), known_time(open_match).watched) == ([], [])
    [_, imported] = detectors_of(open_match)
    assert [row["time"] for row in json.loads(export(admin, open_match, "json", detector=imported))["events"]] == [
        20,
        320,
    ]


def test_several_annotators_in_one_file_agree_on_one_event(admin, open_match):
    regions = [
        {"completed_by": who, "result": [{"type": "labels", "value": {"start": at, "end": at + 9, "labels": ["Goal"]}}]}
        for who, at in ((1, 40), (2, 42))
    ]
    confirm(admin, preview(admin, json.dumps([{"data": {"audio": "match1.wav"}, "annotations": regions}])))
    assert len(agreed_events(open_match)) == 1


def test_an_import_that_dies_halfway_shows_nothing_and_its_retry_doubles_nothing(admin, open_match, monkeypatch):
    previewed = preview(admin, PAPER.replace("Penalty", "Wicket"))
    admin.post(previewed.request["PATH_INFO"], {"confirm": ""})
    job = LabelImport.objects.get().job

    def fail(_):
        raise BadInputError("Interrupted.")

    monkeypatch.setattr(services, "note_change", fail)
    attempt_job(job.id, do_step)
    send(admin, f"{open_match.get_absolute_url()}annotate/work", watched=[[500, 510]])
    assert (Mark.objects.count(), agreed_events(open_match), known_time(open_match).watched) == (2, [], [(500, 510)])
    monkeypatch.undo()
    retry(job)
    attempt_job(job.id, do_step)
    assert (Mark.objects.count(), len(agreed_events(open_match))) == (2, 2)
    assert not open_match.team.event_types.get(name="Wicket").is_retired


def test_another_teams_match_cannot_be_chosen(admin, add_match, nine_minutes):
    theirs = add_match(Team.objects.create(slug="rivals"), nine_minutes)
    previewed = preview(admin, PAPER, match=theirs.id)
    assert confirm(admin, previewed, **{"matches :Match1.mp3": theirs.id}).job is None
    assert not Mark.objects.exists()


def test_a_file_that_is_not_labels_or_is_too_large_leaves_nothing(admin, stored_files):
    assert "notice error" in preview(admin, "Team talk at six").text
    too_large = preview(admin, b"x" * 50_100_000)
    assert (too_large.status_code, "50 MB" in too_large.text) == (413, True)
    assert (LabelImport.objects.count(), stored_files()) == (0, [])


def test_two_files_about_one_goal_make_one_event_and_either_can_be_removed(admin, open_match):
    old = confirm(admin, preview(admin, HEADER + "Goal,20,40,match1\n"))
    new = confirm(admin, preview(admin, HEADER[:-1] + ",Player\nGoal,21,42,match1,Number 9\nCorner,99,105,match1,\n"))
    for _ in (old, new):
        assert [name for name, _ in agreed_events(open_match)] == ["Goal", "Corner"]
        assert open_match.events.values_list("start", "end", "player")[0] == (21, 43, "Number 9")
        admin.post(f"/imports/{old.id}/remove/")


def test_a_detail_added_to_a_file_arrives(admin, open_match):
    confirm(admin, preview(admin, HEADER + "Goal,20,40,match1\n"))
    assert confirm(admin, preview(admin, HEADER[:-1] + ",Player\nGoal,20,40,match1,Number 9\n")).added == 1
    assert (len(agreed_events(open_match)), open_match.events.get().player) == (1, "Number 9")


@pytest.mark.parametrize("form", ["paper", "processed", "csv", "sportscode", "audacity", "label-studio", "soccernet"])
def test_a_matchs_own_export_adds_nothing_to_it(admin, fans, open_match, form):
    do_stretch(fans[0], open_match, mark(open_match, "Goal", 43.4), mark(open_match, "Corner", 120))
    imported = confirm(admin, preview(admin, export(admin, open_match, form), match=open_match.id))
    assert (imported.is_applied, imported.added, Mark.objects.count()) == (True, 0, 2)


@pytest.fixture
def copy(add_match, team, nine_minutes, tmp_path):
    """Another match with the same file name."""
    return add_match(team, ffmpeg(tmp_path / nine_minutes.name, "-t 530 -i", nine_minutes, "-c copy"))


@pytest.mark.parametrize("form", ["csv", "xlsx", "sportscode", "audacity", "label-studio", "soccernet"])
def test_quick_review_and_bare_marks_never_come_back_as_a_watched_match(admin, open_match, copy, form):
    url = open_match.get_absolute_url()
    clip = next(clip for clip in page_data(admin.get(f"{url}review/"))["clips"] if 60 < clip["span"][0] < 500)
    send(admin, f"{url}annotate/work", marks=[mark(open_match, "Goal", 30, start=20, end=45)], watched=[[22, 40]])
    assert export(admin, open_match, "paper") == b"", "it is refused, since it would pass for a whole match"
    send(admin, f"{url}review/answers", answers=[{"id": clip["id"], "version": 1, "seen_until": 540}])
    previewed = preview(admin, export(admin, open_match, form))
    confirm(admin, previewed, **{f"matches {group.key}": copy.id for group in previewed.context["plan"].groups})
    assert known_time(copy).watched == [(20, 45)]
    assert known_time(copy).reviewed_seconds == pytest.approx(12, abs=1.1)
    assert (len(agreed_events(copy)), copy.events.get().tags) == (1, [])


def test_matches_that_share_a_file_name_stay_apart_in_a_teams_export(admin, open_match, copy):
    for match, time in ((open_match, 30), (copy, 90)):
        send(admin, f"{match.get_absolute_url()}annotate/work", marks=[mark(match, "Goal", time)], watched=[[0, 200]])
    previewed = preview(admin, admin.get("/teams/first-team/labels/export?format=csv").content)
    assert {group.match for group in previewed.context["plan"].groups} == {open_match, copy}
    assert confirm(admin, previewed).added == 0


def _read_by_its_job(client, waiting):
    assert "its preview takes a moment" in waiting.text
    run_in_foreground(LabelImport.objects.get().preview_job)
    return client.get(waiting.request["PATH_INFO"])


@pytest.fixture
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(services, "LARGEST_READ_BY_A_PAGE_BYTES", 0)


@pytest.mark.usefixtures("every_file_is_large")
def test_a_large_file_is_previewed_by_a_job_and_imports_only_what_was_shown(admin, open_match):
    previewed = _read_by_its_job(admin, preview(admin, PAPER + "Corner,soon,5,Match1.mp3\n"))
    assert f'<option value="{open_match.id}" selected>' in previewed.text
    assert ([row.place for row in previewed.context["bad_rows"]], Mark.objects.count()) == (["line 5"], 0)

    changes = {"skips_bad_rows": "on", "types penalty": "out"}
    assert confirm(admin, previewed, **changes).job is None
    previewed = _read_by_its_job(admin, admin.get(previewed.request["PATH_INFO"]))
    assert confirm(admin, previewed, **changes, **{"matches :Match1.mp3": open_match.id}).added == 1
    assert [name for name, _ in agreed_events(open_match)] == ["Goal"]


@pytest.mark.usefixtures("every_file_is_large")
def test_a_large_files_preview_is_made_again_once_its_match_arrives(admin, team, add_match, nine_minutes):
    previewed = _read_by_its_job(admin, preview(admin, PAPER))
    assert "No analysed match" in previewed.context["plan"].obstacle
    add_match(team, nine_minutes)
    assert _read_by_its_job(admin, admin.get(previewed.request["PATH_INFO"])).context["plan"].obstacle == ""


@pytest.mark.usefixtures("every_file_is_large")
def test_a_large_file_that_cannot_be_read_says_why_and_can_be_discarded(admin, team, stored_files):
    assert "not a label file" in _read_by_its_job(admin, preview(admin, "Dear coach")).text
    admin.post(f"/imports/{LabelImport.objects.get().id}/remove/")
    assert (stored_files(), team.jobs.count()) == ([], 0)


def test_a_null_character_in_a_choice_is_passed_over(admin, open_match):
    assert confirm(admin, preview(admin, PAPER), **{"types \0": "\0", "covers": "\0"}).added == 2
