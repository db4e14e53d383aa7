import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn.metrics import roc_auc_score

from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.detectors.lessons import Example, Lesson
from sadc_platform.engine.detectors.model_file import read_model, write_model
from sadc_platform.engine.detectors.neural import embeddings
from sadc_platform.engine.detectors.neural.weights import find_weights
from sadc_platform.engine.detectors.spotter_data import INPUT_WIDTH, spotter_targets
from sadc_platform.engine.detectors.trained import Detector, train
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.frames import FRAME, Features
from sadc_platform.engine.generated.script import ATTEMPT, GOAL
from sadc_platform.engine.truth import TrueEvent, Truth
from tests.support import real_sound
from tests.support.recordings import features_in, write_wav


def example(features, events, cache=None):
    return Example(lambda: Hearing(features, cache), Truth(features.duration, tuple(events), ((0, features.duration),)))


@pytest.fixture(scope="module")
def examples(season, tmp_path_factory):
    return [
        example(
            features_in(path),
            [TrueEvent(kind, at, at - 2, at + 2) for kind in (GOAL, ATTEMPT) for at in script.times(kind)],
            {},
        )
        for path, script in season.items()
    ]


@pytest.fixture(scope="module")
def spotter(examples):
    # Twice over, so that each type has the ten examples that it needs.
    return train(Lesson(Settings(window_seconds=10), examples[:3] * 2, examples[3:4]))


@pytest.fixture
def pictures_seen(monkeypatch):
    seen, embedder = [], embeddings.embedder

    def watched(weights):
        return lambda pictures: (seen.extend(picture.tobytes() for picture in pictures), embedder(weights)(pictures))[1]

    monkeypatch.setattr(embeddings, "embedder", watched)
    return seen


def test_the_spotter_finds_times_and_types_in_a_match_that_it_has_not_seen(spotter, examples):
    detection = Detector(spotter.model).detect(examples[4].hear())
    found, true = (
        sorted((each.time, each.label) for each in some) for some in (detection.listed(), examples[4].truth.events)
    )
    assert [label for _, label in found] == [label for _, label in true]
    assert [time for time, _ in found] == pytest.approx([time for time, _ in true], abs=1.5)
    assert {label: scores.shape for label, scores in detection.label_scores.items()} == {GOAL: (181,), ATTEMPT: (181,)}


def test_training_stops_early_and_repeats_with_its_seed(examples):
    def run(seed):
        history = []
        lesson = Lesson(
            Settings(window_seconds=10, epochs=200, seed=seed), examples[:1], examples[1:2], on_epoch=history.append
        )
        return train(lesson).model, history

    (first, history), (again, _), (other, _) = run(1), run(1), run(2)
    assert first.epoch == min(history, key=lambda epoch: epoch.validation_loss).number == len(history) - 8
    assert all(map(np.array_equal, first.tensors, again.tensors))
    assert not all(map(np.array_equal, first.tensors, other.tensors))


def test_unwatched_seconds_teach_nothing():
    events = (
        TrueEvent("Goal", 20, 10, 35),
        TrueEvent("Event", 45, 40, 50, is_rough=True),
        TrueEvent("Goal", 75, 70, 79),
    )
    truth, inputs = Truth(100, events, ((0, 60),), ((90, 95),)), np.zeros((100, INPUT_WIDTH))
    targets, weights = spotter_targets(truth, inputs, ["Goal"], with_reviewed=True)
    assert np.flatnonzero(targets[:, 1]).tolist() == [20, 21, 22]
    assert np.flatnonzero(weights[60:, 0]).tolist() == list(range(30, 35))
    assert (targets * weights).sum(axis=0).tolist() == pytest.approx([2, 1])
    assert not weights[40:50, 1].any()
    assert not spotter_targets(truth, inputs, [], with_reviewed=False)[1][60:].any()


@pytest.mark.parametrize("seconds", [0.3, 200])
def test_silence_has_no_moments(spotter, seconds):
    detection = Detector(spotter.model).detect(Hearing(Features(np.zeros(round(20 * seconds), FRAME), seconds)))
    assert (detection.moments, detection.scores.max()) == ((), 0)


@pytest.mark.parametrize("kind", ["spotter", "resnet50"])
def test_a_saved_model_gives_the_same_scores(kind, examples, tmp_path):
    trained = train(Lesson(Settings(kind, 20, epochs=26), examples[:2], examples[2:3]))
    write_model(trained.model, tmp_path / "model")
    before, after = (
        Detector(each).detect(examples[4].hear()) for each in (trained.model, read_model(tmp_path / "model"))
    )
    np.testing.assert_array_equal(before.scores, after.scores)
    assert before.moments == after.moments != ()
    assert kind == "spotter" or {25, 26} <= set(trained.by_epoch)


@pytest.mark.parametrize("recipe", ["relative-mel", "mel", "mfcc"])
def test_training_and_inference_give_the_backbone_the_same_pixels(recipe, examples, pictures_seen, tmp_path):
    features, events = examples[0].hear().features, examples[0].truth.events[:1]
    cached = example(features, events, {})
    write_model(train(Lesson(Settings("resnet50", 70, 1, recipe), [cached], [cached])).model, tmp_path / "model")
    in_training = list(pictures_seen)
    Detector(read_model(tmp_path / "model")).detect(Hearing(features))
    assert len(set(in_training)) == len(in_training) == 3
    assert pictures_seen == in_training * 2


def test_embeddings_are_kept_until_something_that_shaped_them_changes(examples, pictures_seen):
    weights, settings, cache = find_weights("resnet50"), Settings("resnet50", 200), {}
    hearing = Hearing(examples[0].hear().features, cache)
    other_weights = replace(weights, id=replace(weights.id, sha256="0"))
    other_sound = Hearing(examples[1].hear().features, cache)
    calls = [
        (hearing, settings, weights),
        (hearing, replace(settings, seed=5, epochs=2), weights),
        (hearing, replace(settings, recipe="mel"), weights),
        (hearing, replace(settings, window_seconds=201), weights),
        (other_sound, settings, weights),
        (hearing, settings, other_weights),
    ]
    counts = [(embeddings.embed_windows(*call, lambda _: None), len(pictures_seen))[1] for call in calls]
    assert counts == [1, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "newer SADC"),
        ({"labels": []}, "damaged"),
        ({"threshold": float("nan")}, "damaged"),
        ({"settings": {"kind": "resnet50"}}, "damaged"),
        ({"settings": {"window_seconds": 0}}, "window's length"),
        ({"weights": 7}, "damaged"),
    ],
)
def test_a_changed_file_is_refused_with_the_cause(spotter, tmp_path, change, cause):
    write_model(spotter.model, path := tmp_path / "model")
    with safe_open(path, "numpy") as file:
        described = json.loads(file.metadata()["sadc"])
    save_file(load_file(path), tmp_path / "changed", {"sadc": json.dumps(described | change)})
    with pytest.raises(BadInputError, match=cause):
        Detector(read_model(tmp_path / "changed"))


def test_other_files_are_not_models(spotter, tmp_path):
    write_model(spotter.model, path := tmp_path / "model")
    for content in (b"", pickle.dumps(spotter.model), path.read_bytes()[:-9]):
        path.write_bytes(content)
        with pytest.raises(BadInputError, match="not a SADC model file"):
            read_model(path)


@pytest.mark.parametrize(("kind", "least"), [("spotter", 0.90), ("resnet50", 0.86)])
def test_models_hear_real_highlights_in_a_match_left_out(samples, tmp_path, kind, least):
    _, clips, is_event = real_sound.athletics_clips(samples)
    folds = np.array_split(np.random.default_rng(0).permutation(len(clips)), 5)
    matches = [
        example(
            features_in(write_wav(tmp_path / "joined.wav", clips[fold].ravel())),
            [TrueEvent("Event", at + 5, at, at + 10, is_rough=True) for at in 10 * np.flatnonzero(is_event[fold])],
            {},
        )
        for fold in folds
    ]
    aucs = []
    for left_out, fold in enumerate(folds):
        others = matches[left_out + 1 :] + matches[:left_out]
        model = train(Lesson(Settings(kind, 10), others[:2], others[2:3])).model
        aucs.append(
            roc_auc_score(
                is_event[fold], real_sound.clip_peaks(Detector(model).detect(matches[left_out].hear()).scores)
            )
        )
    assert np.mean(aucs) >= least
