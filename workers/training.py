"""Train a model, and test one."""

from collections.abc import Callable, Mapping

from apps.jobs.attempts import Attempt
from apps.training import reports, runs
from apps.training.examples import examples_of, usable_members
from apps.training.models import DatasetMatch, Report, Run, Side
from sadc_platform.engine.detectors.lessons import Epoch, Example, Lesson
from sadc_platform.engine.detectors.model_file import SUFFIX, write_model
from sadc_platform.engine.detectors.trained import Detector, train
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.progress import Progress
from sadc_platform.engine.reports.scoring import Detect, detect_excitement, score_matches
from workers.inference import load_detector

_TRAINING_SHARE = 0.98


def train_model(attempt: Attempt) -> None:
    run = Run.objects.select_related("dataset__team").get(job=attempt.job)
    settings, members, history = run.settings, usable_members(run.dataset), list[Epoch]()
    if cause := runs.obstacle(members, settings):
        raise BadInputError(cause)
    examples = examples_of(members)

    def on_epoch(epoch: Epoch) -> None:
        history.append(epoch)
        with attempt.saving():
            runs.record_history(run, history)

    def stage(name: str, start: float, end: float) -> Progress:
        return attempt.stage(name, start * _TRAINING_SHARE, end * _TRAINING_SHARE)

    training, validation, held_back = (_on(side, examples) for side in (Side.TRAIN, Side.VALIDATION, Side.TEST))
    trained = train(Lesson(settings, training, validation, held_back, stage, on_epoch))
    model = runs.new_model(run)
    write_model(trained.model, attempt.scratch / f"model{SUFFIX}")
    model.file = attempt.store(attempt.scratch / f"model{SUFFIX}", model.folder)

    report = Report(dataset=run.dataset, model=model, window_seconds=settings.window_seconds, job=attempt.job)
    test = reports.members_to_test([each for each in members if each.side == Side.TEST], None, settings.window_seconds)
    by_epoch = {epoch: Detector(each).detect for epoch, each in trained.by_epoch.items()}
    # The report scores the model as it was saved, which is what every later use will load.
    detect = load_detector(model.file.name).detect
    record_report = _score(report, detect, by_epoch, test, examples, attempt.stage("Testing", _TRAINING_SHARE, 1))
    with attempt.publishing():
        runs.record_model(run, model, trained.model)
        record_report()


def make_report(attempt: Attempt) -> None:
    report = Report.objects.select_related("dataset", "model").get(job=attempt.job)
    members = usable_members(report.dataset)
    test = reports.members_to_test(members, report.model, report.window_seconds)
    attempt.stage("Loading the model", 0, 0)
    detect = load_detector(report.model.file.name).detect if report.model else detect_excitement
    record_report = _score(report, detect, {}, test, examples_of(members), attempt.stage("Testing", 0, 1))
    with attempt.publishing():
        record_report()


def _on(side: Side, examples: Mapping[DatasetMatch, Example]) -> list[Example]:
    return [example for member, example in examples.items() if member.side == side]


def _score(
    report: Report,
    detect: Detect,
    by_epoch: Mapping[int, Detect],
    test: list[DatasetMatch],
    examples: Mapping[DatasetMatch, Example],
    progress: Progress,
) -> Callable[[], None]:
    """Do the scoring, and return the step that stores it."""
    matches, timed = score_matches(
        detect,
        by_epoch,
        [examples[member] for member in test],
        _on(Side.VALIDATION, examples),
        window_seconds=report.window_seconds,
        progress=progress,
    )
    reports.fill_report(report, matches, timed)
    return lambda: reports.record_report(report, test, matches)
