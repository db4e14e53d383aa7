"""Label Studio's JSON and JSON-MIN exports of audio regions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import ANNOTATOR_TAG, Label, LabelFile
from sadc_platform.engine.formats.limits import check_characters
from sadc_platform.engine.formats.rows import (
    DETAILS,
    Fields,
    collect,
    details_of,
    make_label,
    numbered,
    read_list,
    read_object,
    read_text,
    read_texts,
)
from sadc_platform.engine.formats.text import encode_json

_MEDIA_KEYS = ("audio", "video", "audio_url", "video_url", "url")
_MEDIA_NAME = re.compile(r"\.(?:wav|mp[34]|m4a|ogg|opus|flac|aac|mov|mkv|webm)(?:$|\?)", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
# Values that mark a part of something other than a recording's seconds.
_NOT_SECONDS = {"x", "points", "rle", "ranges", "sequence", "startOffset"}


@dataclass(frozen=True)
class _Region:
    # The result that gives the span and the name, and those that share its id.
    results: Sequence[Fields]
    file: str
    annotator: str


def is_task(value: object) -> bool:
    return isinstance(value, dict) and (
        "annotation_id" in value or isinstance(value.get("data"), dict) or any(map(_are_short_regions, value.values()))
    )


def read(tasks: Sequence[object]) -> LabelFile:
    by_file: dict[str, list[tuple[str, Fields]]] = defaultdict(list)
    for place, task in numbered("task", tasks):
        try:
            fields = read_object(task)
            by_file[_file_name(fields)] += [(place, annotation) for annotation in _annotations(fields)]
        except BadInputError as error:
            raise BadInputError(f"{place}: {error}") from error
    regions = (region for file, annotations in by_file.items() for region in _regions(file, annotations))
    return collect("label-studio", _one_for_each_name(regions), _read_region)


def write(labels: Sequence[Label]) -> bytes:
    by_file: dict[str, list[Fields]] = defaultdict(list)
    for number, label in enumerate(labels, 1):
        by_file[label.file] += _to_results(label, f"region-{number}")
    tasks = [
        {"data": {"audio": quote(file, safe="", errors="replace")}, "annotations": [{"result": results}]}
        for file, results in by_file.items()
    ]
    return encode_json(tasks)


def _file_name(task: Fields) -> str:
    data = read_object(task.get("data", task))
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    addresses = [texts[key] for key in _MEDIA_KEYS if key in texts] or list(filter(_MEDIA_NAME.search, texts.values()))
    address = addresses[0] if addresses else ""
    # Sound that is embedded in the task has no name.
    if address.startswith("data:"):
        return ""
    path, _, query = address.partition("?")
    # Local storage gives the path as /data/local-files/?d=folder/name.
    name = unquote((unquote(query[2:]) if query.startswith("d=") else path).rpartition("/")[2])
    return _UPLOAD_PREFIX.sub("", name) if "upload/" in path else name


def _annotations(task: Fields) -> list[Fields]:
    """Return the annotations that count, as the full export gives them."""
    if "data" not in task:
        regions = [region for value in task.values() if _are_short_regions(value) for region in read_list(value)]
        annotations: list[Fields] = [
            {**task, "completed_by": task.get("annotator"), "result": [{"value": region} for region in regions]}
        ]
    else:
        annotations = [read_object(value) for value in read_list(task.get("annotations", task.get("completions")))]
    finished = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    return [annotation for annotation in finished if annotation.get("ground_truth")] or finished


def _are_short_regions(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(region, dict) and "labels" in region for region in value)


def _regions(file: str, annotations: Sequence[tuple[str, Fields]]) -> Iterator[tuple[str, _Region]]:
    several_people = len({_annotator(annotation) for _, annotation in annotations}) > 1
    for task, annotation in annotations:
        annotator = _annotator(annotation) if several_people else ""
        for place, results in numbered(f"{task}, region", _group_results(annotation)):
            yield place, _Region(results, file, annotator)


def _one_for_each_name(regions: Iterable[tuple[str, _Region]]) -> Iterator[tuple[str, tuple[_Region, object]]]:
    characters = 0
    for place, region in regions:
        names = [name for result in region.results for name in read_list(_value(result).get("labels"))] or [None]
        characters += len(names) * (len(region.file) + len(region.annotator))
        if len(names) > 1:
            characters += (len(names) - 1) * len(str(region.results))
        check_characters(characters)
        yield from ((place, (region, name)) for name in names)


def _annotator(annotation: Fields) -> str:
    person = annotation.get("completed_by")
    return str((person.get("email") or person.get("id") if isinstance(person, dict) else person) or "")


def _group_results(annotation: Fields) -> list[list[Fields]]:
    """Gather each region's results. Relations, and answers about the whole recording, belong to no region."""
    by_region = defaultdict(list)
    for index, result in enumerate(map(read_object, read_list(annotation.get("result")))):
        if _value(result).keys() & {"start", "end", "labels", *_NOT_SECONDS}:
            by_region[read_text(result.get("id")) or index].append(result)
    return list(by_region.values())


def _value(result: Fields) -> Fields:
    return read_object(result.get("value") or {})


def _read_region(named: tuple[_Region, object], place: str) -> Label:
    region, event_name = named
    span = _value(region.results[0])
    if span.keys() & _NOT_SECONDS:
        raise BadInputError("The region is not in seconds. Label the recording with an Audio tag.")
    answers: dict[str, list[str]] = defaultdict(list)
    for result in region.results:
        value, control = _value(result), read_text(result.get("from_name")).casefold()
        answers[control if control in DETAILS else "tags"] += read_texts(value.get("choices"))
        answers[control if control in DETAILS else "note"] += read_texts(value.get("text"))
    # Every result of a region repeats the region's meta.
    answers["note"] += read_texts(read_object(region.results[0].get("meta") or {}).get("text"))
    tags = answers["tags"] + ([f"{ANNOTATOR_TAG}{region.annotator}"] if region.annotator else [])
    details = {name: "\n".join(texts) for name, texts in answers.items()}
    fields = {"label": event_name, "start": span.get("start"), "end": span.get("end"), "file": region.file}
    return make_label({**details, **fields, "tags": tags}, place)


def _to_results(label: Label, region: str) -> Iterator[Fields]:
    def result(control: str, kind: str, **value: object) -> Fields:
        value = {"start": label.start, "end": label.end, **value}
        return {"id": region, "from_name": control, "to_name": "audio", "type": kind, "value": value}

    yield result("label", "labels", labels=[label.label])
    for name, detail in details_of(label).items():
        yield result(name, "textarea", text=label.tags if name == "tags" else [str(detail)])
