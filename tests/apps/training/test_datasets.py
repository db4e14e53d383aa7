import io
import uuid
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from PIL import Image

from apps.accounts.models import Team
from apps.annotations.adjudication import accept
from apps.annotations.coverage import add_coverage
from apps.annotations.labelling import labelling_of
from apps.annotations.models import Source
from apps.matches.event_types import event_types
from apps.matches.files import hear
from apps.matches.models import Match
from apps.operations.deletion import delete_match
from apps.training.datasets import draft_members, freeze, set_sharing, set_sides
from apps.training.examples import examples_of
from apps.training.models import Download
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from sadc_platform.engine.features.pictures import draw_windows
from sadc_platform.engine.formats.registry import read_labels
from tests.support.labelled import write_clip_labels
from tests.support.recordings import RATE, ffmpeg, read_mono
from workers.runner import run_in_foreground

AS_IT_IS = LabelOptions("", only_rows=False, skip_bad_rows=False)


def snapshot(team):
    return freeze(team, draft_members(team))


def sides(dataset):
    return dict(dataset.members.values_list("title", "side"))


def test_a_dataset_is_frozen_and_a_change_makes_the_next(team, admin, label_matches):
    match, *_ = label_matches(team, 3)
    first = snapshot(team)
    assert snapshot(team) == first
    assert first.summary["total"] | {"seconds": 0} == {
        **{"title": "All", "matches": 3, "seconds": 0, "key_moments": 12},
        **{"windows": 3 * 180 // 10, "event_windows": 17},
    }
    accept(match, uuid.uuid4(), {"type": event_types(team)[0].id, "time": 3, "start": 1, "end": 5}, by=admin.user)
    label_matches(team, 2, skip=3)
    second = snapshot(team)
    assert (second.number, second.summary["total"]["key_moments"]) == (2, 21)
    assert [len(member.truth.events) for member in first.members.all()] == [4, 4, 4]
    assert sides(first).items() < sides(second).items()


def test_a_converted_copy_stays_on_the_side_of_its_original(team, admin, label_matches, add_match, season, tmp_path):
    original = label_matches(team, 3)[1]
    copy = add_match(team, path := ffmpeg(tmp_path / "copy.mp3", "-i", list(season)[1], "-af volume=-9dB"))
    add_labels(team, write_clip_labels(tmp_path / "copy.csv", {path: [False, True]}, 60), [copy], AS_IT_IS)
    before = snapshot(team)
    assert sides(before)["copy"] == sides(before)[original.title] == "test"
    admin.post(reverse("save_split", args=[team.slug]), {f"side-{original.id}": "train", f"side-{copy.id}": "test"})
    assert sides(snapshot(team))["copy"] == "train"
    assert sides(before)["copy"] == "test"


def test_unwatched_matches_and_demo_matches_stay_out(team, label_matches, match):
    real, generated = label_matches(team, 2)
    labelling_of(match)
    Match.objects.filter(id=generated.id).update(is_generated=True)
    assert [member.match for member in draft_members(team)] == [real]


def test_short_recordings_share_the_background_of_those_added_with_them(team, add_match, season, tmp_path):
    paths = [ffmpeg(tmp_path / f"{at}.m4a", f"-ss {at * 9} -t 70 -i", next(iter(season)), "-c copy") for at in range(4)]
    matches = [add_match(team, path) for path in paths]
    for match in matches[:2]:
        Match.objects.filter(id=match.id).update(created_at=match.created_at - timedelta(days=1))
    add_labels(team, write_clip_labels(tmp_path / "l.csv", dict.fromkeys(paths, [False]), 60), matches, AS_IT_IS)  # noqa: RUF024
    examples = examples_of(list(snapshot(team).members.all()))
    first, second, third, _ = (example.hear().background.anchor_db for example in examples.values())
    assert [member.pool for member in examples] == [0, 0, 1, 1]
    assert first is second is not third


def test_a_match_that_was_only_reviewed_can_still_become_a_test_match(team, admin, add_match, season, label_matches):
    for path in list(season)[:3]:
        labelling_of(match := add_match(team, path))
        add_coverage(match, admin.user, [(0, 12)], source=Source.REVIEW, is_trusted=True)
    assert set(sides(snapshot(team)).values()) == {"train"}
    label_matches(team, 3)
    assert set(sides(snapshot(team)).values()) == {"train", "validation", "test"}


def test_a_shared_dataset_leaves_each_teams_own_split_alone(team, label_matches):
    other = Team.objects.create(slug="other", name="Other")
    for each, skip in ((other, 1), (team, 0)):
        label_matches(each, 3, skip=skip)
        set_sharing(each, True)
    before = [member.side for member in draft_members(team)]
    shared = freeze(other, draft_members(other, is_shared=True), is_shared=True)
    assert [member.side for member in shared.members.filter(match__team=team)] != before
    assert [member.side for member in draft_members(team)] == before


@pytest.mark.parametrize("page", ["models", "datasets"])
def test_more_matches_take_no_more_queries(team, admin, label_matches, page):
    counts = []
    for skip, count in ((0, 1), (1, 3)):
        label_matches(team, count, skip=skip)
        with CaptureQueriesContext(connection) as queries:
            assert admin.get(reverse(page, args=[team.slug])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_download_has_the_papers_form_and_goes_with_its_matches(team, admin, label_matches, stored_files, tmp_path):
    matches = label_matches(team, 2)
    set_sides(team, {})
    dataset = snapshot(team)
    admin.post(reverse("pack_dataset", args=[dataset.id]), {"recipe": "mfcc", "window_seconds": 20})
    run_in_foreground(Download.objects.get().job)
    zipfile.ZipFile(io.BytesIO(admin.get(reverse("dataset_file", args=[dataset.id])).getvalue())).extractall(
        out := tmp_path / "out"
    )

    assert (out / "labels.csv").read_text().startswith("Event name,Start time (sec.),End time (sec.),File name\n")
    assert {row.label for row in read_labels(out / "labels.csv").labels} == {"Goal", "Goal attempt", "No event"}
    assert {row.label for row in read_labels(out / "processed.csv").labels} <= {"Event", "No event"}
    assert len(read_mono(out / "Match2.mp3")) / RATE == pytest.approx(matches[1].duration, abs=0.05)
    hearing, windows = hear(matches[0].layout()), dataset.members.first().truth.windows(20)
    for number, pixels in enumerate(draw_windows(hearing.features, hearing.background, 20, "mfcc")):
        folder = "event" if windows.is_event[number] else "no event"
        np.testing.assert_array_equal(Image.open(out / folder / f"Match1_{20 * number:05}.png"), pixels)

    delete_match(matches[0])
    assert not [path for path in stored_files() if path.suffix == ".zip"]
    assert b"Deleted" in admin.get(reverse("dataset", args=[dataset.id])).content
