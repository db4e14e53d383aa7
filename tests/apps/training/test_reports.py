import csv
import io

import pytest
from django.urls import reverse
from sklearn import metrics

from apps.annotations.importing.services import remove_import
from apps.annotations.models import Event
from apps.detection.inference import request_inference
from apps.detection.services import load_detection
from apps.matches.event_types import event_types
from apps.operations.deletion import delete_match
from apps.training.comparison import Comparison
from apps.training.datasets import set_sides
from apps.training.models import Report
from apps.training.reading import Reading
from apps.training.reports import request_report
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from sadc_platform.engine.errors import BadInputError
from tests.support.labelled import write_clip_labels, write_script_labels
from tests.support.recordings import ffmpeg
from workers.runner import run_in_foreground


@pytest.fixture
def unlabelled_goal(season):
    """A goal in the test match that its label file leaves out."""
    path, script = list(season.items())[1]
    return path.name, script.times("Goal")[0]


@pytest.fixture
def matches(team, label_matches, unlabelled_goal):
    return label_matches(team, 4, without=[unlabelled_goal])


@pytest.fixture
def report(team, matches, train):
    return train(team, name="=cmd|<b>").job.report


def report_on(team, model, **options):
    run_in_foreground((report := request_report(team, model, **options)).job)
    return Report.objects.get(id=report.id)


def table(client, report, **query):
    reply = client.get(reverse("window_table", args=[report.dataset.team.slug, report.id]), query)
    return list(csv.DictReader(io.StringIO(reply.content.decode())))


def correct(client, report, window, **sent):
    url = reverse("correct_label", args=[report.dataset.team.slug, report.id])
    return client.post(url, {"row": str(report.rows.get().id), "window": window, **sent}, "application/json")


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_the_window_table_gives_the_pages_figures_to_scikit_learn(team, admin, matches, threshold):
    report = report_on(team, None, window_seconds=10)
    rows = table(admin, report, threshold=threshold)
    observed, predicted = ([row[f"{name} event"] == "Event" for row in rows] for name in ("Observed", "Predicted"))
    subject = (
        admin.get(reverse("report", args=[team.slug, report.id]), {"threshold": threshold}).context["reading"].subject
    )
    scorers = (metrics.accuracy_score, metrics.precision_score, metrics.recall_score, metrics.f1_score)
    assert list(subject.confusion.figures.values()) == pytest.approx([score(observed, predicted) for score in scorers])
    assert subject.auc == pytest.approx(metrics.roc_auc_score(observed, [float(row["Score"]) for row in rows]))
    assert (len(rows), list(rows[1].values())[2:4]) == (4 * 18, ["10", "19"])
    assert set(subject.intervals) == {"accuracy", "precision", "recall", "f1"}
    assert {row["Class label"] for row in table(admin, report, threshold=threshold, cell="fp")} == {"FP"}


def test_a_correction_shows_beside_the_original_and_reaches_the_next_dataset(
    team, admin, report, train, unlabelled_goal
):
    time, original = unlabelled_goal[1], Reading(report).subject.confusion
    window = int(time // 10)
    assert str(10 * window) in [row["Start time (sec.)"] for row in table(admin, report, cell="fp")]
    for _ in range(2):
        assert correct(admin, report, window, type=str(event_types(team)[0].id), time=time).status_code == 200
    reading = Reading(report)
    assert reading.subject.confusion == original
    assert reading.corrected.confusion.counts == (original.tp + 1, original.fp - 1, original.fn, original.tn)
    assert table(admin, report)[window]["Corrected event"] == "Event"
    assert train(team).dataset.summary["total"]["key_moments"] == report.dataset.summary["total"]["key_moments"] + 1

    correct(admin, report, window)
    assert Reading(report).corrected is None
    assert correct(admin, report, 99).json() == {"error": "The match has no such window."}


def test_clearing_a_window_never_removes_the_event_next_door(team, admin, matches):
    report = report_on(team, None, window_seconds=2)
    row, event = report.rows.first(), matches[0].events.first()
    window = int(event.time // 2) + 1
    url = reverse("correct_label", args=[team.slug, report.id])
    admin.post(url, {"row": str(row.id), "window": window}, "application/json")
    after = Event.objects.agreed().get(id=event.id)
    assert (row.observed[window], after.time, after.end) == ("E", event.time, 2 * window)


def test_a_deleted_match_keeps_its_counts_and_cannot_be_played(team, admin, matches, report):
    before = Reading(report).subject.confusion
    delete_match(matches[1])
    page = admin.get(reverse("report", args=[team.slug, report.id]))
    assert page.context["reading"].subject.confusion == before
    assert b"data-parts" not in page.content
    assert b"=cmd|&lt;b&gt;" in page.content
    assert "deleted" in correct(admin, report, 0).json()["error"]


def test_no_model_is_scored_on_a_match_that_it_saw(team, admin, matches, report, train, label_matches):
    set_sides(team, {str(matches[0].id): "test", str(matches[1].id): "train"})
    second = train(team).job.report
    with pytest.raises(BadInputError, match="share no test match"):
        Comparison([report, second])
    label_matches(team, 1, skip=4)
    again = [report_on(team, each.model) for each in (report, second)]
    assert [[row.member.title for row in each.rows.all()] for each in again] == [
        ["Round 2", "Round 5"],
        ["Round 1", "Round 5"],
    ]
    assert [row.member.title for row in Comparison(again).rows] == ["Round 5"]
    with pytest.raises(BadInputError, match="windows of 10 s and 20 s"):
        Comparison([report, report_on(team, None, window_seconds=20)])

    chosen = {"report": [each.id for each in again]}
    rows = list(
        csv.reader(io.StringIO(admin.get(reverse("comparison_table", args=[team.slug]), chosen).content.decode()))
    )
    assert [row[0] for row in rows if row[2] == "All"][:5] == [
        "'=cmd|<b>",
        "Spotter #1",
        "Never an event",
        "Plain loudness",
        "Excitement",
    ]
    for name in ("figures", "precision-recall", "matrix-1"):
        assert b"<svg" in admin.get(reverse("comparison_figure", args=[team.slug, name]), chosen).content


def test_a_copy_of_a_deleted_training_match_is_never_tested_on(team, matches, report, add_match, season, tmp_path):
    path, script = next(iter(season.items()))
    copy = add_match(team, ffmpeg(tmp_path / "copy.mp3", "-t 175 -i", path))
    add_labels(
        team, write_script_labels(tmp_path / "copy.csv", {"copy.mp3": script}), [copy], LabelOptions("", False, True)
    )
    delete_match(matches[0])
    assert [row.member.title for row in report_on(team, report.model).rows.all()] == ["Round 2"]


def test_removing_the_labels_is_no_correction_and_the_slider_does_not_move_the_verdict(team, report):
    remove_import(team.label_imports.get())
    assert Reading(report).corrected is None
    assert Reading(report, threshold=0.99).verdict == Reading(report).verdict


def test_clearing_one_window_of_a_long_label_keeps_the_rest(team, admin, add_match, season, tmp_path):
    match = add_match(team, next(iter(season)))
    (labels := tmp_path / "round-1.csv").write_text("Event name,Start time (sec.),End time (sec.)\nGoal,0,39\n")
    add_labels(team, labels, [match], LabelOptions("", False, False))
    report = report_on(team, None, window_seconds=10)
    assert "middle of one label, Goal from 0:00 to 0:40" in correct(admin, report, 1).json()["error"]
    for window in (0, 1):
        assert correct(admin, report, window).status_code == 200
    assert [(event.start, event.end) for event in match.events.agreed()] == [(20, 40)]


def test_short_clips_get_the_scores_on_their_pages_that_their_report_shows(team, add_match, season, train, tmp_path):
    scripts = dict(list(season.items())[:3])
    clips = {
        ffmpeg(tmp_path / f"{path.stem}-{at}.m4a", f"-ss {at} -t 30 -i", path, "-c copy"): [
            any(at <= time < at + 30 for time in script.times("Goal", "Goal attempt"))
        ]
        for path, script in scripts.items()
        for at in range(0, 180, 30)
    }
    matches = [add_match(team, path) for path in clips]
    add_labels(team, write_clip_labels(tmp_path / "clips.csv", clips, 30), matches, LabelOptions("", False, True))
    run = train(team, window_seconds=30)
    run_in_foreground(request_inference(run.model, team))
    for row in run.job.report.rows.all():
        stored = load_detection(row.member.match, run.model.detector)
        assert row.scores["model"] == pytest.approx([stored.scores.max()], abs=1e-5)
