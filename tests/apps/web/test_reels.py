import csv
import io
from datetime import timedelta

import av
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Role, Team
from apps.highlights.choosing import Wanted
from apps.highlights.clips import clips_of
from apps.highlights.editing import begin_reel, quick_reel
from apps.highlights.models import Reel, Render
from apps.highlights.rendering import request_render
from apps.highlights.sharing import share
from apps.jobs.models import Job
from apps.matches.event_types import event_types
from apps.matches.files import local_path
from apps.matches.models import Match
from apps.operations.arranging import join_matches
from apps.operations.deletion import delete_match
from sadc_platform.engine.timelines.catalogue import TIMELINE_FORMATS
from tests.support.recordings import beep_times, ffmpeg, flash_and_beep, flash_times
from workers.runner import run_in_foreground

EVEN_KEYFRAMES = "-x264-params scenecut=0"
HOSTILE = '=1+1 <b>&amp; --> "it\'s" 100%'


def finish_all():
    while job := Job.objects.unfinished().first():
        run_in_foreground(job)


def save(client, reel, clips, **settings):
    sent = {"version": Reel.objects.get(id=reel.id).version, "clips": clips} | settings
    return client.post(reverse("save_reel", args=[reel.id]), sent, "application/json")


def clip(match, start, end, **more):
    return {"match": str(match.id), "start": start, "end": end, **more}


def rendered(client, reel, path):
    client.post(reverse("render_reel", args=[reel.id]))
    finish_all()
    path.write_bytes(client.get(reverse("reel_file", args=[reel.id])).getvalue())
    return path


@pytest.fixture
def video(add_match, team, match_video):
    return add_match(team, match_video)


@pytest.fixture
def reel(video, admin):
    reel = quick_reel(video, length_seconds=60, min_score=0.5, by=admin.user)
    finish_all()
    return reel


def test_all_our_goals_this_season_make_one_reel(team, admin, label_matches, season):
    matches = label_matches(team, 3)
    Match.objects.filter(id__in=[each.id for each in matches[1:]]).update(season="2026/27")
    choice = {"source": "events", "season": "2026/27", "event_type": event_types(team)[0].id, "length_seconds": 300}
    admin.post(reverse("new_reel", args=[team.slug]), choice)
    clips = clips_of(Reel.objects.get())
    goals = [
        (match, at)
        for match, script in list(zip(matches, season.values(), strict=False))[1:]
        for at in script.times("Goal")
    ]
    assert [(each.match, each.time) for each in clips] == sorted(goals, key=lambda goal: (goal[0].created_at, goal[1]))
    assert {each.label for each in clips} == {"Goal"}
    assert "Widen the choice" in admin.post(reverse("new_reel", args=[team.slug]), choice | {"player": "nobody"}).text


def test_a_short_reel_takes_goals_first_and_an_event_is_not_repeated_as_a_moment(team, label_matches):
    [match] = label_matches(team, 1)
    short, whole = (clips_of(begin_reel(team, Wanted(match=match), length_seconds=each, by=None)) for each in (20, 600))
    assert [each.label for each in short] == ["Goal", "Goal"]
    assert sorted(each.label for each in whole) == ["Goal", "Goal", "Goal attempt", "Goal attempt"]


@pytest.mark.parametrize(("start", "why"), [(8, None), (9.3, "The recordings differ in size, frame rate or encoding.")])
def test_cuts_across_a_join_and_other_matches_land_where_the_editor_put_them(
    team, admin, add_match, tmp_path, start, why
):
    source = flash_and_beep(tmp_path / "1st half.mp4", 12, EVEN_KEYFRAMES)
    match, second = add_match(team, source), add_match(team, ffmpeg(tmp_path / "2nd half.mp4", "-i", source, "-c copy"))
    other = add_match(
        team, flash_and_beep(tmp_path / "other.mp4", 12, *(("-s 128x72", 50) if why else (EVEN_KEYFRAMES,)))
    )
    join_matches(match, [second])
    join_at = match.duration
    reel = Reel.objects.create(team=team, title="Both", length_seconds=60, min_score=0.5)
    assert save(admin, reel, [clip(match, start, join_at + 3), clip(other, 4, 7)]).json() == {"version": 1}
    assert (admin.get(reverse("reel_output", args=[reel.id])).context["why_reencoded"] or None) == why

    out = rendered(admin, reel, tmp_path / "reel.mp4")
    expected = [10 - start, join_at + 2 - start, join_at + 3 - start + 2]
    assert flash_times(out) == pytest.approx(expected, abs=0.05)
    assert beep_times(out) == pytest.approx(expected, abs=0.05)
    assert reel.finished.why_reencoded == (why or "")


def test_the_usual_reel_is_copied_even_from_a_file_that_needed_new_sound(team, admin, add_match, match_video, tmp_path):
    match = add_match(team, ffmpeg(tmp_path / "camcorder.ts", "-t 70 -i", match_video, "-c:v copy -c:a ac3"))
    finish_all()
    reel = quick_reel(Match.objects.get(id=match.id), length_seconds=30, min_score=0.5, by=admin.user)
    finish_all()
    assert (reel.finished.why_reencoded, reel.finished.duration > 5) == ("", True)


def test_the_last_file_stays_until_the_next_is_ready_and_then_goes(reel, video, admin, stored_files, tmp_path):
    first = reel.finished
    save(admin, reel, [clip(video, 40, 44, caption=HOSTILE)], title=HOSTILE, title_card="Final", vertical=True)
    assert "from before the latest changes" in admin.get(reverse("reel_output", args=[reel.id])).text
    for _ in range(2):
        admin.post(reverse("render_reel", args=[reel.id]))
    assert (reel.finished, Render.objects.count()) == (first, 2)
    with av.open(str(rendered(admin, reel, tmp_path / "reel.mp4"))) as file:
        assert [chapter["metadata"]["title"] for chapter in file.chapters()] == ["Final", HOSTILE]
        assert file.streams.video[0].height > file.streams.video[0].width
    assert len([path for path in stored_files() if "reels" in path.parts]) == Render.objects.count() == 1


def test_a_single_clip_downloads_without_touching_the_reel(reel, admin, tmp_path):
    whole, url = reel.finished, reverse("render_clip", args=[reel.id])
    status_url = admin.post(url, {"number": 1}, "application/json").json()["statusUrl"]
    assert admin.get(status_url).json()["url"] == ""
    finish_all()
    with av.open(io.BytesIO(admin.get(admin.get(status_url).json()["url"]).getvalue())) as file:
        assert file.duration / av.time_base == pytest.approx(clips_of(reel)[1].end - clips_of(reel)[1].start, abs=0.1)
    assert reel.finished == whole
    assert "no such clip" in admin.post(url, {"number": 99}, "application/json").json()["error"]


def test_bad_edits_are_refused_and_lose_nothing(reel, video, admin, add_match, short_clip):
    theirs, before = add_match(Team.objects.create(slug="rivals", name="Rivals"), short_clip), clips_of(reel)
    for clips, settings, cause in (
        ([clip(theirs, 0, 5)], {}, "clip 1 has been deleted"),
        ([clip(video, 0, 5), clip(video, 9, 9.1)], {}, "Clip 2 must lie in its match"),
        ([clip(video, 500, 510)], {}, "Clip 1 must lie in its match"),
        ([clip(video, "nan", 5)], {}, "start"),
        ([clip(video, 0, 5)] * 301, {}, "300 clips at most"),
        ([clip(video, 0, 5)], {"version": 7}, "changed somewhere else"),
    ):
        assert cause in save(admin, reel, clips, **settings).json()["error"]
    assert clips_of(reel) == before
    for clips, cause in (
        ([], "no clips"),
        ([clip(video, 0, 180)] * 11, "limit is 30:00"),
        ([clip(video, 0, 5, caption="决")], "has no 决"),
    ):
        save(admin, reel, clips)
        assert cause in admin.post(reverse("render_reel", args=[reel.id])).text
    assert Render.objects.count() == 1


def test_every_timeline_format_downloads_and_keeps_text_as_text(reel, video, admin, sign_in, team):
    save(admin, reel, [clip(video, at, at + 12, caption=HOSTILE, label="Goal") for at in (4, 40, 80)], title=HOSTILE)
    viewer = sign_in(team, Role.VIEWER)
    replies = {key: viewer.get(reverse("export_timeline", args=[reel.id, key])) for key in TIMELINE_FORMATS}
    assert {reply.status_code for reply in replies.values()} == {200}
    assert "00:00:40:00 00:00:52:00" in replies["edl"].text
    assert f"'{HOSTILE}" in list(csv.reader(io.StringIO(replies["csv"].text)))[1]
    assert "<b>" not in replies["webvtt"].text + replies["sportscode"].text + replies["fcpxml"].text
    for page in (viewer.get(reel.get_absolute_url()), admin.get(reel.get_absolute_url())):
        assert "1+1 <b>" not in page.text
    save(admin, reel, [clip(video, 4, 16)])
    assert (
        "YouTube"
        in admin.get(reverse("export_timeline", args=[reel.id, "youtube"]), follow=True).text.partition("notice error")[
            2
        ][:200]
    )


def test_a_link_shows_its_reel_and_nothing_else_until_it_expires_or_is_revoked(reel, video, team, admin):
    other = quick_reel(video, length_seconds=30, min_score=0.5, by=admin.user)
    finish_all()
    stranger, link = Client(), share(reel, days=1, by=admin.user)
    page_url, file_url = reverse("watch", args=[link.token]), reverse("watch_file", args=[link.token, reel.finished.pk])
    page = stranger.get(page_url)
    assert not [
        word for word in (team.name, team.slug, str(video.id), str(reel.id), admin.user.email) if word in page.text
    ]
    assert (file_url in page.text, page["X-Robots-Tag"], len(link.token)) == (True, "noindex", 22)
    assert stranger.get(file_url, headers={"Range": "bytes=0-1"}).status_code == 206
    assert stranger.get(reverse("watch_file", args=[link.token, other.finished.pk])).status_code == 404

    reel.links.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert [stranger.get(url).status_code for url in (page_url, file_url)] == [404, 404]
    reel.links.update(expires_at=None)
    assert stranger.get(page_url).status_code == 200
    admin.post(reverse("revoke_link", args=[link.id]))
    assert [stranger.get(url).status_code for url in (page_url, file_url)] == [404, 404]
    assert reel.title not in stranger.get(page_url).text


def test_deleting_a_match_takes_it_out_of_reels_that_show_others_too(reel, video, match, admin, stored_files):
    save(admin, reel, [clip(video, 4, 10), clip(match, 2, 8)])
    request_render(Reel.objects.get())
    finish_all()
    delete_match(video)
    assert [each.match for each in clips_of(Reel.objects.get())] == [match]
    assert not [path for path in stored_files() if "reels" in path.parts]


def test_more_reels_take_no_more_queries(reel, video, admin, team):
    counts = []
    for length in (30, 40, 50):
        with CaptureQueriesContext(connection) as queries:
            admin.get(reverse("team_reels", args=[team.slug]))
            admin.get(reverse("reels", args=[video.id]))
        counts.append(len(queries))
        quick_reel(video, length_seconds=length, min_score=0.5, by=admin.user)
    assert len(set(counts)) == 1


def test_a_reel_from_the_first_release_still_plays_and_can_be_edited(video, admin, team):
    kept = video.parts.get().original
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith("highlights_"):
                editor.execute(editor.sql_delete_table % {"table": table})
        editor.execute("DELETE FROM django_migrations WHERE app = 'highlights'")
    old = MigrationExecutor(connection).migrate([("highlights", "0001_initial")]).apps
    job = Job.objects.create(team=team, kind="render", queue="reels", time_limit_seconds=1, status="done")
    row = {"team_id": team.id, "match_id": video.id, "job_id": job.id, "length_seconds": 30, "min_score": 0.5}
    before = old.get_model("highlights", "Reel").objects.create(
        **row, file=kept.name, size=video.parts.get().size, duration=12
    )
    old.get_model("highlights", "ReelClip").objects.create(
        reel=before, position=0, part_id=video.parts.get().id, start=4, end=16
    )
    waiting = Job.objects.create(team=team, kind="render", queue="reels", time_limit_seconds=60)
    unfinished = old.get_model("highlights", "Reel").objects.create(**row | {"job_id": waiting.id})
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    assert admin.get(f"/reels/{before.id}/file").getvalue() == local_path(kept.name).read_bytes()
    data = admin.get(f"/reels/{before.id}/").context["page_data"]
    assert (data["reel"]["title"], data["clips"][0]["start"], data["clips"][0]["end"]) == ("match highlights", 4, 16)
    assert admin.get(f"/reels/{before.id}/output").context["is_current"]
    run_in_foreground(waiting)
    assert 20 < Reel.objects.get(id=unfinished.id).finished.duration <= 30
