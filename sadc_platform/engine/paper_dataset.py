"""Write a dataset as the paper has it: label tables, mp3 files, and pictures in `event` and `no event` folders."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from sadc_platform.engine.detectors.lessons import Example
from sadc_platform.engine.features.pictures import draw_windows
from sadc_platform.engine.formats import processed, sadc_csv
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.media.ffmpeg import STEADY_STEREO, input_arguments, run_ffmpeg
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.progress import Progress, each_with_progress
from sadc_platform.engine.spans import without
from sadc_platform.engine.truth import TrueEvent, Truth

_MP3 = ("-c:a", "libmp3lame", "-b:a", "128k", "-compression_level", "9", "-map_metadata", "-1", "-f", "mp3")


@dataclass(frozen=True)
class PackedMatch:
    title: str
    side: str
    # Each with its decoded length as its duration.
    parts: Sequence[Recording]
    example: Example


def write_paper_dataset(
    matches: Sequence[PackedMatch], out: Path, *, window_seconds: int, recipe: str, progress: Progress
) -> None:
    labels, key_labels = list[Label](), list[Label]()
    index = [("File name", "Match", "Split")]
    steps = each_with_progress(matches, progress, [match.example.truth.duration for match in matches])
    with zipfile.ZipFile(out, "w") as archive:
        for number, (match, step) in enumerate(steps, 1):
            stem, truth, sound = f"Match{number}", match.example.truth, out.with_suffix(".mp3")
            _write_mp3(match.parts, sound, step)
            archive.write(sound, f"{stem}.mp3")
            for name, picture in _pictures(match.example, stem, window_seconds, recipe):
                with archive.open(name, "w") as file:
                    picture.save(file, "png", compress_level=1)
            labels += _rows(truth, truth.events, f"{stem}.mp3")
            key_labels += _rows(truth, truth.key_events, f"{stem}.mp3")
            index.append((f"{stem}.mp3", match.title, match.side))
        archive.writestr("labels.csv", sadc_csv.write(labels))
        archive.writestr("processed.csv", processed.write(key_labels))
        archive.writestr("matches.csv", sadc_csv.write_rows(index))


def _write_mp3(parts: Sequence[Recording], out: Path, progress: Progress) -> None:
    graph = "".join(
        f"[{number}:a:{part.sound.track}]{STEADY_STEREO},apad,atrim=0:{part.duration}[part{number}];"
        for number, part in enumerate(parts)
    )
    graph += "".join(f"[part{number}]" for number in range(len(parts))) + f"concat=n={len(parts)}:v=0:a=1[sound]"
    inputs = [word for part in parts for word in input_arguments(part)]
    arguments = [*inputs, "-filter_complex", graph, "-map", "[sound]", *_MP3]
    run_ffmpeg(arguments, out, seconds=sum(part.duration for part in parts), progress=progress)


def _pictures(example: Example, stem: str, window_seconds: int, recipe: str) -> Iterator[tuple[str, Image.Image]]:
    hearing, windows = example.hear(), example.truth.windows(window_seconds)
    is_event = dict(zip(windows.numbers.tolist(), windows.is_event, strict=True))
    for number, pixels in enumerate(draw_windows(hearing.features, hearing.background, window_seconds, recipe)):
        if number in is_event:
            folder = "event" if is_event[number] else "no event"
            yield f"{folder}/{stem}_{number * window_seconds:05}.png", Image.fromarray(pixels)


def _rows(truth: Truth, events: Sequence[TrueEvent], file: str) -> list[Label]:
    is_watched = truth.were_watched([event.time for event in events])
    rows = [
        Label(each.label, each.start, each.end, file) for each, seen in zip(events, is_watched, strict=True) if seen
    ]
    rows += [Label(NO_EVENT, *span, file) for span in without(truth.watched, [(row.start, row.end) for row in rows])]
    return sorted(rows, key=lambda row: (row.start, row.end))
