import shutil

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.accounts.models import Role
from apps.highlights.models import Reel
from apps.jobs.attempts import attempt_job
from apps.jobs.models import Job
from apps.matches.files import local_path
from apps.matches.models import Match
from apps.matches.uploads import add_file
from sadc_platform.engine.media.probe import probe
from tests.support.recordings import ffmpeg
from workers.runner import do_step, run_in_foreground

LIST = "/teams/first-team/"
HOSTILE = '</script><img src=x onerror="alert(1)">\r\n=1+1 & ../é'


def make_reel(client, match, length=30):
    client.post(f"{match.get_absolute_url()}reels/new/", {"length_seconds": length, "min_score": 0.5})
    reel = Reel.objects.latest("created_at")
    run_in_foreground(reel.pending.job)
    return reel


@pytest.fixture
def add_named(team, short_clip, tmp_path):
    return lambda name: add_file(team, shutil.copy(short_clip, tmp_path / f"{name}.m4a"))[0]


def test_search_and_status_narrow_the_list(admin, match, add_named):
    add_named("Friendly")
    admin.post(f"{match.get_absolute_url()}edit/", {"title": "Final", "home": "ÉVORA", "season": "2026/27"})

    def titles(**query):
        return [card.title for card, _ in admin.get(LIST, query).context["cards"]]

    assert titles() == ["Friendly", "Final"]
    assert titles(q="2026 évora") == titles(status="ready") == ["Final"]
    assert titles(status="analysing") == ["Friendly"]
    assert titles(q="%") == titles(status="stopped") == []


def test_the_list_makes_the_same_queries_for_one_match_and_for_three(admin, match, add_named):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            admin.get(LIST)
        return len(captured)

    queries()
    for_one = queries()
    for name in "ab":
        run_in_foreground(add_named(name).job)
    assert queries() == for_one


def test_a_hostile_title_stays_text(admin, match):
    admin.post(f"{match.get_absolute_url()}edit/", {"title": HOSTILE, "home": HOSTILE})
    for url in (LIST, *(match.get_absolute_url() + page for page in ("", "edit/", "delete/"))):
        page = admin.get(url).text
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page
    download = admin.get(f"/reels/{make_reel(admin, match).id}/file?download")
    assert download["Content-Disposition"].startswith("attachment;")
    assert download["Content-Disposition"].endswith("%C3%A9%20highlights.m4a")


def test_a_viewer_is_offered_nothing_they_cannot_do(sign_in, team, match):
    viewer = sign_in(team, Role.VIEWER)
    pages = viewer.get(LIST).text + viewer.get(match.get_absolute_url()).text
    assert "Key moments" in pages
    assert not [word for word in ("/upload/", "/edit/", "/delete/", "Make reel") if word in pages]


def test_an_analysis_can_be_cancelled_and_retried(admin, add_named):
    match = add_named("Friendly")
    assert "Retry" in admin.post(f"/jobs/{match.job_id}/cancel/").text
    attempt_job(match.job_id, do_step)
    assert "Cancelled" in admin.get(match.get_absolute_url()).text
    assert "Waiting" in admin.post(f"/jobs/{match.job_id}/retry/").text
    attempt_job(match.job_id, do_step)
    assert "Key moments" in admin.get(match.get_absolute_url()).text


def test_a_cut_off_recording_is_noted_on_its_page(admin, team, add_match, short_clip, tmp_path):
    (cut := tmp_path / "cut.m4a").write_bytes(short_clip.read_bytes()[: short_clip.stat().st_size // 2])
    assert "ends early" in admin.get(add_match(team, cut).get_absolute_url()).text


def test_a_format_that_browsers_cannot_seek_gets_a_copy_and_keeps_its_original(
    admin, team, add_match, short_clip, tmp_path, stored_files
):
    mp3 = ffmpeg(tmp_path / "radio.mp3", "-i", short_clip, "-q:a 5")
    match = add_match(team, mp3)
    part = match.parts.get()
    assert admin.get(f"/parts/{part.id}/playback").status_code == 404
    assert make_reel(admin, match).finished.duration > 10
    run_in_foreground(part.playback_job)
    assert admin.get(f"/parts/{part.id}/playback").getvalue()[4:8] == b"ftyp"
    assert mp3.read_bytes() in [local_path(str(name)).read_bytes() for name in stored_files()]


def test_a_reel_holds_the_best_moments_in_match_order(admin, team, add_match, match_video, script, tmp_path):
    reel = make_reel(admin, add_match(team, match_video))
    download = admin.get(f"/reels/{reel.id}/file?download", headers={"Range": "bytes=0-"})
    (saved := tmp_path / "reel.mp4").write_bytes(download.getvalue())
    assert 20 < probe(saved).duration == pytest.approx(reel.finished.duration, abs=0.1)
    assert [
        clip.start < goal < clip.end for clip, goal in zip(reel.clips.all(), script.times("Goal"), strict=True)
    ] == [
        True,
        True,
    ]


def test_a_double_click_makes_one_reel_and_bad_requests_make_none(admin, match):
    def ask(length, score):
        return admin.post(f"{match.get_absolute_url()}reels/new/", {"length_seconds": length, "min_score": score}).text

    assert "nothing to cut" in ask(30, 1)
    assert "A reel lasts from" in ask(10**12, 0.5)
    assert "Choose a length" in ask("long", "nan")
    for _ in range(2):
        ask(30, 0.5)
    assert Reel.objects.count() == 1


def test_deleting_a_match_removes_all_of_it_and_nothing_else(admin, match, add_named, stored_files):
    before = stored_files()
    doomed = add_named("Friendly")
    run_in_foreground(doomed.job)
    make_reel(admin, doomed)
    assert "out of 1 reel" in admin.get(f"{doomed.get_absolute_url()}delete/").text
    admin.post(f"{doomed.get_absolute_url()}delete/")
    assert (list(Match.objects.all()), list(Job.objects.all()), stored_files()) == ([match], [match.job], before)


def test_deleting_a_match_in_mid_analysis_leaves_no_file(admin, add_named, stored_files):
    match = add_named("Friendly")
    attempt_job(
        match.job_id, do_step, watcher=lambda done: done >= 0.9 and admin.post(f"{match.get_absolute_url()}delete/")
    )
    assert (Match.objects.count(), Job.objects.count(), stored_files()) == (0, 0, [])
