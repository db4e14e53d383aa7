"""Run a detector and the baselines over test matches, and keep what a report needs of them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sadc_platform.engine.detectors import excitement, loudness
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.lessons import Example
from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.detectors.ranking import rescaled
from sadc_platform.engine.detectors.window_scores import fit_scores, window_scores
from sadc_platform.engine.formats.labels import EVENT
from sadc_platform.engine.metrics.spotting import Spot, Spotted, average_precisions, mean_over_labels
from sadc_platform.engine.metrics.timing import Pairing
from sadc_platform.engine.progress import Progress, each_with_progress
from sadc_platform.engine.spans import seconds_in
from sadc_platform.engine.truth import Truth, window_edges

Detect = Callable[[Hearing, Progress], Detection]

# Scores are stored under these, under the baselines' names, and under the number of each epoch that was kept.
SUBJECT = "model"
# The built-in detector with a threshold fitted as a model's is, so that a better threshold alone wins nothing.
TUNED = "excitement-tuned"
TIMED = (SUBJECT, excitement.NAME, loudness.NAME)

UNWATCHED, QUIET, EVENTFUL = "?", ".", "E"


@dataclass(frozen=True)
class MatchScores:
    # A letter for each window.
    observed: str
    scores: dict[str, list[float]]
    timed: dict[str, Any]


def letters_of(observed: str) -> np.ndarray:
    return np.frombuffer(observed.encode(), np.uint8)


def observed_windows(truth: Truth, window_seconds: int) -> str:
    windows = truth.windows(window_seconds)
    letters = np.full(len(window_edges(truth.duration, window_seconds)), ord(UNWATCHED), np.uint8)
    letters[windows.numbers] = np.where(windows.is_event, ord(EVENTFUL), ord(QUIET))
    return letters.tobytes().decode()


def relabelled(observed: str, truth: Truth, window_seconds: int) -> str:
    """Return the letters of the same windows under other labels. One that is no longer watched stays as it was."""
    was, now = letters_of(observed), letters_of(observed_windows(truth, window_seconds))
    return np.where((was == ord(UNWATCHED)) | (now == ord(UNWATCHED)), was, now).tobytes().decode()


def detect_excitement(hearing: Hearing, progress: Progress) -> Detection:
    return hearing.excitement


def score_matches(
    subject: Detect,
    by_epoch: Mapping[int, Detect],
    test: Sequence[Example],
    validation: Sequence[Example],
    *,
    window_seconds: int,
    progress: Progress,
) -> tuple[list[MatchScores], dict[str, Any]]:
    """Return each test match's scores, and the figures for timed events over all of them."""
    threshold_db = loudness.fit_threshold_db(validation, window_seconds)
    [fair_score] = fit_scores([lambda hearing: hearing.excitement], validation, window_seconds)
    matches, spots = [], defaultdict[str, list[list[Spot]]](list)
    for example, step in each_with_progress(test, progress):
        hearing, truth = example.hear(), example.truth
        found = {SUBJECT: subject(hearing, step), excitement.NAME: hearing.excitement}
        found[loudness.NAME] = loudness.detect(hearing, threshold_db)
        found |= {str(epoch): detect(hearing, lambda _: None) for epoch, detect in by_epoch.items()}
        for name in TIMED:
            spots[name].append(_watched_spots(found[name], truth))
        scores = {name: window_scores(each, window_seconds).round(6).tolist() for name, each in found.items()}
        scores[TUNED] = rescaled(np.array(scores[excitement.NAME]), fair_score).round(6).tolist()
        timed = _timed_figures([truth], {name: spots[name][-1:] for name in TIMED})
        matches.append(MatchScores(observed_windows(truth, window_seconds), scores, timed))
    return matches, _timed_figures([example.truth for example in test], spots)


def _watched_spots(detection: Detection, truth: Truth) -> list[Spot]:
    is_watched = truth.were_watched([moment.time for moment in detection.moments])
    return [
        Spot(each.label, each.time, each.score)
        for each, counts in zip(detection.moments, is_watched, strict=True)
        if counts
    ]


def _timed_figures(truths: Sequence[Truth], spots: Mapping[str, Sequence[Sequence[Spot]]]) -> dict[str, Any]:
    events = [[event for event in truth.key_events if truth.were_watched([event.time])[0]] for truth in truths]
    figures: dict[str, Any] = {
        "matches": len(truths),
        "seconds": sum(seconds_in(truth.watched) for truth in truths),
        "events": sum(map(len, events)),
        "rough_events": sum(event.is_rough for some in events for event in some),
    }
    true_spots = [[Spot(event.label, event.time) for event in some] for some in events]
    for name in TIMED:
        pairing, recordings = Pairing(), list(zip(true_spots, spots[name], strict=True))
        for true, predicted in zip(events, spots[name], strict=True):
            pairing.add(true, [spot for spot in predicted if spot.score >= DEFAULT_MIN_SCORE])
        errors = np.array(pairing.errors_seconds)
        figures[name] = mean_over_labels(average_precisions(Spotted(*map(_untyped, each)) for each in recordings)) | {
            "found": figures["events"] - pairing.misses,
            "false_alarms": pairing.false_alarms,
            "typical_error": float(np.median(np.abs(errors))) if errors.size else None,
            "lateness": float(np.median(errors)) if errors.size else None,
        }
        if name == SUBJECT:
            figures["matrix"] = [[*pair, count] for pair, count in pairing.by_type.items()]
            names_types = any(spot.label != EVENT for some in spots[name] for spot in some)
            by_label = average_precisions(Spotted(*each) for each in recordings) if names_types else {}
            true_labels = {event.label for some in events for event in some} - {EVENT}
            figures["by_label"] = {label: each for label, each in by_label.items() if label in true_labels}
    return figures


def _untyped(spots: Sequence[Spot]) -> list[Spot]:
    return [Spot(EVENT, spot.time, spot.score) for spot in spots]
