import uuid

import pytest
from django.urls import reverse

from apps.accounts.models import Team
from apps.annotations.adjudication import accept
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import known_time
from apps.annotations.exporting import export, match_labels
from apps.annotations.importing.services import remove_import
from apps.annotations.labelling import open_to_fans
from apps.annotations.models import Mark, Stretch
from apps.detection.services import count_moments, load_detection
from apps.highlights.choosing import Wanted, find_candidates
from apps.highlights.clips import clips_of
from apps.highlights.editing import begin_reel, save_reel
from apps.jobs.models import Job
from apps.matches.event_types import event_types
from apps.matches.files import local_path
from apps.matches.models import Match, Part
from apps.matches.periods import clock_of, set_periods
from apps.matches.uploads import add_file
from apps.operations.arranging import join_matches, reorder_parts, separate_part
from apps.operations.deletion import delete_match
from apps.training.datasets import draft_members, freeze
from apps.training.labelled import current_truths
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from sadc_platform.engine.errors import BadInputError
from tests.support.labelled import write_script_labels
from tests.support.recordings import ffmpeg, listed_times
from workers.runner import run_in_foreground


def fresh(match):
    for job in Job.objects.unfinished():
        run_in_foreground(job)
    refresh_events(match := Match.objects.get(id=match.id))
    return match


def event_times(match):
    return [round(event.time, 1) for event in current_truths([match])[match.id].events]


def true_times(script, offset=0):
    return sorted(round(offset + time, 1) for time in script.times("Goal", "Goal attempt"))


@pytest.fixture
def halves(team, label_matches):
    return label_matches(team, 2)


@pytest.fixture
def joined(halves):
    join_matches(halves[1], [halves[0]])
    return fresh(halves[1])


def test_joined_files_are_put_in_order_with_their_labels_and_moments(joined, season):
    first, second, *_ = season.values()
    offset = joined.parts.first().duration
    expected = true_times(first) + true_times(second, offset)
    assert [part.file_name for part in joined.parts.all()] == ["round-1.m4a", "round-2.m4a"]
    assert (Match.objects.count(), joined.duration, known_time(joined).is_fully_watched) == (1, 2 * offset, True)
    assert event_times(joined) == pytest.approx(expected, abs=0.11)
    assert listed_times(load_detection(joined)) == pytest.approx(expected, abs=1)
    assert Stretch.objects.count() == 2


def test_reordering_and_separating_move_everything_with_its_footage(joined, season, stored_files):
    first, second, *_ = season.values()
    one, two = joined.parts.all()
    reorder_parts(joined, [two.id, one.id])
    assert event_times(fresh(joined)) == pytest.approx(true_times(second) + true_times(first, two.duration), abs=0.11)
    alone, _ = separate_part(Part.objects.get(id=one.id))
    assert (event_times(fresh(alone)), event_times(fresh(joined))) == (true_times(first), true_times(second))
    assert listed_times(load_detection(fresh(alone))) == pytest.approx(true_times(first), abs=1)
    delete_match(fresh(joined))
    assert all(str(one.id) in str(path) for path in stored_files() if "parts" in path.parts)
    assert local_path(fresh(alone).thumbnail.name).is_file()


def test_a_page_opened_before_a_reorder_still_marks_the_footage_that_it_showed(joined, admin, team):
    one, two = joined.parts.all()
    save_url = admin.get(reverse("annotate", args=[joined.id])).context["page_data"]["saveUrl"]
    decide_url = admin.get(reverse("adjudicate", args=[joined.id])).context["page_data"]["decideUrl"]
    reorder_parts(joined, [two.id, one.id])
    mark = {
        "id": str(uuid.uuid4()),
        "version": 1,
        "type": str(event_types(team)[4].id),
        "time": 7,
        "start": 5,
        "end": 9,
    }
    assert admin.post(save_url, {"marks": [mark], "watched": [[0, 20]]}, "application/json").json() == {"refused": {}}
    stored = Mark.objects.get(id=mark["id"])
    assert (stored.part, stored.time) == (one, pytest.approx(7, abs=0.002))
    assert "rearranged" in admin.post(decide_url, mark | {"action": "accept"}, "application/json").json()["error"]
    separate_part(Part.objects.get(id=one.id))
    refused = admin.post(save_url, {"marks": [mark | {"version": 2}]}, "application/json").json()["refused"]
    assert "no longer part of the match" in refused[mark["id"]]


def test_what_reaches_over_a_join_is_cut_back_when_the_join_goes(joined, admin, team):
    one, two = joined.parts.all()
    over = {"time": 178, "start": 175, "end": 190}
    accept(joined, event_id := uuid.uuid4(), {"type": event_types(team)[4].id, **over}, by=admin.user)
    reel = begin_reel(team, Wanted(match=joined), length_seconds=30, by=None)
    save_reel(reel, {"version": 0, "clips": [{"match": joined.id, **over}]})
    assert [part for part, _ in clips_of(reel)[0].pieces] == [one, two]
    reorder_parts(joined, [two.id, one.id])
    assert [(part, piece.start) for part, piece in clips_of(reel)[0].pieces] == [(one, pytest.approx(175))]
    assert [(part, piece.end) for part, piece in clips_of(reel)[1].pieces] == [(two, pytest.approx(190 - one.duration))]
    assert fresh(joined).events.get(id=event_id).end == one.duration


def test_the_clock_names_minutes_and_keeps_the_break_out_of_reels_and_datasets(joined, admin, team):
    everything = event_times(joined)
    typed = {"start": ["1:00", " 4:00", ""], "end": ["2:30", "", ""], "half_minutes": 1}
    admin.post(reverse("set_clock", args=[joined.id]), typed)
    joined = fresh(joined)
    in_play = [time for time in everything if 60 <= time <= 150 or time >= 240]
    assert [clock_of(joined).text(at) for at in (30, 61, 130, 200, 241)] == ["", "1'", "1+1'", "", "2'"]
    assert [each.moment.time for each in find_candidates(team, Wanted())] == pytest.approx(in_play, abs=0.11)
    assert count_moments([joined])[joined.id] == len(in_play) < len(everything)
    assert draft_members(team)[0].truth.watched == ((60, 150), (240, pytest.approx(joined.duration, abs=0.01)))


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        (["", "0:03"], ["", ""], "First half: Give its kick-off"),
        (["0:01", "soon"], ["", ""], "soon"),
        (["0:01", "0:05"], ["0:08", ""], "Period 2 kicks off before period 1 ends"),
        (["0:10"], ["9:00"], "must lie within the recording"),
    ],
)
def test_a_clock_that_cannot_be_is_refused(match, admin, start, end, cause):
    typed = {"start": start, "end": end, "half_minutes": 45}
    page = admin.post(reverse("set_clock", args=[match.id]), typed).text
    assert (cause in page, f'value="{start[-1]}"' in page) == (True, True)
    assert fresh(match).half_minutes is None


def test_periods_follow_their_parts_or_the_clock_is_cleared_with_a_word(joined, admin):
    one, two = joined.parts.all()
    set_periods(joined, [(10, one.duration), (200, 300)])
    assert reorder_parts(joined, [two.id, one.id])
    assert [at for span in clock_of(fresh(joined)).periods for at in span] == pytest.approx(
        [20, 120, 190, 360], abs=0.2
    )
    set_periods(fresh(joined), [(10, 300)])
    assert "clock was cleared" in admin.post(reverse("move_part", args=[one.id]), follow=True).text
    assert fresh(joined).half_minutes is None


def test_a_joined_match_goes_to_the_side_that_spoils_no_test(team, label_matches):
    trained, tested, _ = label_matches(team, 3)
    freeze(team, draft_members(team))
    join_matches(tested, [trained])
    assert {member.title: member.side for member in draft_members(team)}["Round 2"] == "train"


def test_only_analysed_matches_of_the_same_team_are_joined(match, team, admin, add_match, match_video):
    theirs = add_match(Team.objects.create(slug="rivals", name="Rivals"), match_video)
    waiting, _ = add_file(team, match_video)
    replies = [
        admin.post(
            reverse("join_matches", args=[match.id]), {"others": other.id}, headers={"Accept": "application/json"}
        )
        for other in (theirs, waiting, match)
    ]
    assert [reply.status_code for reply in replies] == [400, 202, 400]
    with pytest.raises(BadInputError, match="same team"):
        join_matches(match, [theirs])


def test_another_track_brings_its_own_moments_and_playback_and_leaves_the_marks(
    team, admin, add_match, season, tmp_path
):
    (first, one), (second, two), *_ = season.items()
    path = ffmpeg(tmp_path / "both.m4a", "-i", first, "-t 150 -i", second, "-map 0 -map 1 -c copy")
    match = add_match(team, path)
    part = match.parts.get()
    accept(match, uuid.uuid4(), {"type": event_types(team)[0].id, "time": 170, "start": 165, "end": 175}, by=admin.user)
    assert "no such audio track" in admin.post(reverse("choose_track", args=[part.id]), {"track": 2}, follow=True).text
    old_url = admin.get(reverse("sources", args=[match.id])).json()["parts"][0]["url"]

    for track, expected in ((1, [time for time in true_times(two) if time < 147]), (0, true_times(one))):
        admin.post(reverse("choose_track", args=[part.id]), {"track": track})
        match = fresh(fresh(match))
        now = match.parts.get()
        assert listed_times(load_detection(match))[: len(expected)] == pytest.approx(expected, abs=1)
        assert (now.track, now.duration, event_times(match)) == (track, part.duration, [170])
        assert (now.playback.name == now.original.name, admin.get(old_url).status_code) == [(True, 200), (False, 404)][
            track
        ]
    assert local_path(now.original.name).read_bytes() == path.read_bytes()


def test_sound_can_be_played_while_the_picture_is_converted(team, admin, add_match, match_video, tmp_path):
    match = add_match(team, ffmpeg(tmp_path / "old.avi", "-t 20 -i", match_video, "-c:v mpeg4 -c:a pcm_s16le"))
    stages = []
    while job := Job.objects.unfinished().first():
        run_in_foreground(job)
        [source] = admin.get(reverse("sources", args=[match.id])).json()["parts"]
        stages.append((job.queue, source["isFinal"], admin.get(source["url"])["Content-Type"]))
    assert stages == [("reels", False, "audio/mp4"), ("conversion", True, "video/mp4")]


def test_a_label_file_about_one_part_labels_only_that_part_and_an_export_comes_back_whole(
    team, add_match, season, tmp_path
):
    (first, _), (second, script), *_ = season.items()
    join_matches(match := add_match(team, first), [add_match(team, second)])
    match, as_it_is = fresh(match), LabelOptions("", only_rows=False, skip_bad_rows=False)
    offset = match.parts.first().duration
    add_labels(team, write_script_labels(tmp_path / "labels.csv", {second.name: script}), [], as_it_is)
    assert event_times(fresh(match)) == pytest.approx(true_times(script, offset), abs=0.11)
    assert known_time(match).watched == [(offset, pytest.approx(match.duration, abs=0.01))]

    (exported := tmp_path / "exported.csv").write_bytes(export(match_labels(match, "csv"), "csv"))
    remove_import(team.label_imports.get())
    add_labels(team, exported, [], as_it_is)
    assert event_times(fresh(match)) == pytest.approx(true_times(script, offset), abs=0.11)


def test_a_join_invents_no_period_opens_nothing_to_fans_and_loses_no_mark_from_an_open_page(halves, admin, team):
    first, second = halves
    set_periods(first, [(5, 80), (90, 170)])
    open_to_fans(first, viewers_wanted=3)
    save_url = admin.get(reverse("annotate", args=[second.id])).context["page_data"]["saveUrl"]
    assert not join_matches(first, [second])
    assert (fresh(first).half_minutes, fresh(first).labelling.is_open) == (None, False)
    mark = {
        "id": str(uuid.uuid4()),
        "version": 1,
        "type": str(event_types(team)[4].id),
        "time": 7,
        "start": 5,
        "end": 9,
    }
    assert admin.post(save_url, {"marks": [mark]}, "application/json").json() == {"refused": {}}
    assert Mark.objects.filter(id=mark["id"], part__file_name="round-2.m4a", time__range=(6.99, 7.01)).exists()
