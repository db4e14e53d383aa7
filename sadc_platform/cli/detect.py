"""`sadc detect`: moments and a reel straight from files, with no database."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from sadc_platform.cli.progress import progress_bar
from sadc_platform.engine.clips import total_seconds
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.detectors.detection import Detection
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.extract import ends_early, extract_features
from sadc_platform.engine.features.frames import Features, join_parts
from sadc_platform.engine.media.admission import TooLongError, admit
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.source import Source
from sadc_platform.engine.timeline import Timeline, format_time
from sadc_platform.limits import max_match_seconds


def detect_files(
    files: Sequence[Path], *, model_file: Path | None, as_json: bool, min_score: float, reel: Path | None, length: float
) -> None:
    if reel:
        _check_reel_path(reel)
    recordings = _admit_all(files)
    detect = _trained_detector(model_file) if model_file else excitement.detect
    parts = [_analyse(recording) for recording in recordings]
    timeline = Timeline(tuple(part.duration for part in parts))
    if timeline.duration > max_match_seconds() + len(parts):
        raise TooLongError.over(max_match_seconds())
    detection = detect(join_parts(parts))
    moments = detection.listed(min_score)
    click.echo(_as_json(detection, moments, files[0].name) if as_json else _as_table(detection, moments))
    if reel:
        _write_reel(recordings, timeline, moments, reel, length)


@contextmanager
def _naming(path: Source) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from error


def _trained_detector(file: Path) -> Callable[[Features], Detection]:
    from sadc_platform.engine.detectors.hearing import SHORT_RECORDING_SECONDS, Hearing
    from sadc_platform.engine.detectors.model_file import read_model
    from sadc_platform.engine.detectors.trained import Detector

    with _naming(file):
        detector = Detector(read_model(file))

    def detect(features: Features) -> Detection:
        if features.duration < SHORT_RECORDING_SECONDS:
            click.echo("This recording is too short to have a background, so a model's scores mean little.", err=True)
        with progress_bar(f"Running {file.name}") as progress:
            return detector.detect(Hearing(features), progress)

    return detect


def _admit_all(files: Sequence[Path]) -> list[Recording]:
    recordings, limit = [], max_match_seconds()
    for file in files:
        with _naming(file):
            recordings.append(admit(file, max_seconds=limit))
    if sum(recording.duration for recording in recordings if not recording.length_is_a_guess) > limit + len(files):
        raise TooLongError.over(limit)
    return recordings


def _analyse(recording: Recording) -> Features:
    with _naming(recording.path), progress_bar(f"Listening to {recording.path.name}") as progress:
        features = extract_features(recording, max_seconds=max_match_seconds(), progress=progress)
    if ends_early(recording, features.duration):
        click.echo(f"{recording.path}: the recording ends early, at {format_time(features.duration)}.", err=True)
    return features


def _as_json(detection: Detection, moments: Sequence[Moment], file: str) -> str:
    by_label = {label: scores.round(6).tolist() for label, scores in detection.label_scores.items()}
    return json.dumps(
        {
            "file": file,
            "duration": round(detection.duration, 3),
            "model": detection.model,
            "scores": [round(score, 6) for score in detection.scores.tolist()],
            "whistles": detection.whistles,
            "events": [asdict(moment) | {"score": round(moment.score, 6)} for moment in moments],
        }
        | ({"label_scores": by_label} if by_label else {})
    )


def _as_table(detection: Detection, moments: Sequence[Moment]) -> str:
    if not moments:
        return f"No moments in {format_time(detection.duration)}."
    rows = [("Rank", "Time", "Start", "End", "Score")] + [
        (str(rank), *map(format_time, (moment.time, moment.start, moment.end)), f"{moment.score:.2f}")
        for rank, moment in enumerate(moments, 1)
    ]
    lines = ["{:>4} {:>8} {:>8} {:>8} {:>6}".format(*row) for row in rows]
    if detection.label_scores:
        labels = ["Type", *("".join(filter(str.isprintable, moment.label)) for moment in moments)]
        lines = [f"{line}  {label}" for line, label in zip(lines, labels, strict=True)]
    return "\n".join(lines)


def _check_reel_path(out: Path) -> None:
    from sadc_platform.engine.media.reel import is_reel

    if out.suffix.lower() not in (".mp4", ".m4a"):
        raise BadInputError(f"{out}: a reel's name must end in .mp4, or in .m4a for sound only.")
    if not out.parent.is_dir():
        raise BadInputError(f"{out}: the folder {out.parent} does not exist.")
    # Forgetting the name after --reel makes it the first half of the match.
    if out.exists() and out.stat().st_size and not is_reel(out):
        raise BadInputError(f"{out} exists and is not an earlier reel, so it was left alone. Choose another name.")


def _write_reel(
    recordings: Sequence[Recording], timeline: Timeline, moments: Sequence[Moment], out: Path, length: float
) -> None:
    from sadc_platform.engine.media.reel import make_reel

    with tempfile.TemporaryDirectory(prefix=".sadc-", dir=out.parent) as folder, progress_bar("Cutting") as progress:
        unfinished = Path(folder, "reel.mp4")
        clips = make_reel(
            recordings,
            timeline,
            moments,
            unfinished,
            length_seconds=length,
            scratch=Path(folder),
            sound_only=out.suffix.lower() == ".m4a",
            progress=progress,
        )
        unfinished.replace(out)
    click.echo(f"Wrote {out}: {format_time(total_seconds(clips))}, clips: {len(clips)}.", err=True)
