import json

import pytest

HEADER = "Event name,Start time (sec.),End time (sec.),File name\n"


@pytest.fixture
def evaluate(sadc, tmp_path):
    def run(truth, predictions, *options):
        for name, text in (("truth", truth), ("predictions", predictions)):
            (tmp_path / name).write_text(text if text.startswith("{") else HEADER + text)
        result = sadc("evaluate", "truth", "predictions", *options)
        return json.loads(result.stdout) if "json" in options and not result.returncode else result

    return run


def minutes(letters, file="Match1.mp3"):
    names = {"E": "Event", ".": "No event"}
    return "".join(
        f"{names[each]},{60 * at},{60 * at + 59},{file}\n" for at, each in enumerate(letters) if each in names
    )


def counts(scored):
    return [scored["windows"][cell] for cell in ("tp", "fp", "fn", "tn")]


def test_the_papers_counts_give_the_papers_figures(evaluate):
    truth, predictions = minutes("E" * 15 + "." * 4 + "E" * 18 + "." * 68), minutes("E" * 19 + "." * 86)
    windows = evaluate(truth, predictions, "--format", "json")["windows"]
    expected = {"tp": 15, "fp": 4, "fn": 18, "tn": 68, "accuracy": 0.79, "precision": 0.79, "recall": 0.45, "f1": 0.58}
    assert windows == pytest.approx(expected, abs=0.005)
    assert "Observed event               TP 15               FN 18" in evaluate(truth, predictions).stdout


def test_rows_pair_by_file_name_and_unwatched_time_is_left_out(evaluate):
    truth = minutes("E.?E", "a.mp3") + minutes(".E", "b.mp3")
    predictions = minutes("EE", "videos/B.mp4") + minutes("E.E.", "a.mp3") + minutes("E", "other.mp3")
    assert counts(evaluate(truth, predictions, "--format", "json")) == [2, 1, 1, 1]
    assert "such as 'other.mp3', are not in the truth" in evaluate(truth, predictions).stderr


def test_detects_json_gives_the_length_and_its_weak_moments_make_no_window_an_event(evaluate):
    events = [
        {"label": "Goal attempt", "time": at, "start": at - 5, "end": at + 5, "score": score}
        for at, score in ((70, 0.9), (200, 0.4))
    ]
    truth = "Shot,62,73,a.mp3\nThrow-in,200,205,a.mp3\n"
    scored = evaluate(truth, json.dumps({"duration": 600, "events": events}), "--format", "json")
    assert counts(scored) == [1, 0, 0, 9]
    assert scored["spotting"]["per_label"]["Goal attempt"] == {"loose": 1, "tight": 1}
    assert counts(evaluate(truth, json.dumps({"duration": 600, "events": []}), "--format", "json")) == [0, 0, 1, 9]


def test_detect_names_its_file_and_untyped_moments_are_no_class_of_their_own(evaluate):
    truth = "Goal,100,100,a.mp3\nCorner,200,200,a.mp3\nGoal,50,50,b.mp3\n"
    events = [{"label": "Goal", "time": 100, "score": 0.9}, {"label": "Event", "time": 200, "score": 0.8}]
    scored = evaluate(truth, json.dumps({"file": "A.mp4", "duration": 300, "events": events}), "--format", "json")
    assert counts(scored) == [2, 0, 0, 3]
    assert (list(scored["spotting"]["per_label"]), scored["spotting"]["any_type"]["tight"]) == (["Corner", "Goal"], 1)


@pytest.mark.parametrize(
    ("truth", "predictions", "cause"),
    [
        (minutes("E", "a.mp3"), minutes("E", "b.mp3"), "the truth names 'a.mp3', and the predictions name 'b.mp3'"),
        (minutes("E", "a.mp3") + minutes("E", "b.mp3"), '{"events": [{"label": "Event", "time": 3}]}', "share none"),
        ("Goal,soon,40,a.mp3\n", minutes("E"), "truth: line 2"),
        ('{"events": []}', minutes("E"), "The truth has no rows"),
    ],
)
def test_files_that_cannot_be_paired_are_refused(evaluate, truth, predictions, cause):
    result = evaluate(truth, predictions)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
