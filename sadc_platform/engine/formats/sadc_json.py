"""SADC's own JSON, which `sadc labels` and `sadc detect` print."""

from collections.abc import Sequence
from dataclasses import replace

from sadc_platform.engine.formats.labels import Label, LabelFile
from sadc_platform.engine.formats.periods import read_period
from sadc_platform.engine.formats.rows import collect, details_of, make_label, numbered, read_object, read_text
from sadc_platform.engine.formats.text import encode_json
from sadc_platform.engine.formats.times import LATEST_SECONDS


def read(events: Sequence[object], *, duration: object = None, recording: object = None) -> LabelFile:
    found = collect("json", numbered("event", events), _read_event)
    found = replace(found, recording=read_text(recording)) if isinstance(recording, str) else found
    if isinstance(duration, int | float) and 0 < duration <= LATEST_SECONDS:
        return replace(found, duration=float(duration))
    return found


def write(labels: Sequence[Label]) -> bytes:
    return encode_json({"events": [_to_event(label) for label in labels]})


def _read_event(event: object, place: str) -> Label:
    fields = read_object(event)
    period = fields.get("period")
    return make_label(fields, place, from_period=None if period is None else read_period(period))


def _to_event(label: Label) -> dict[str, object]:
    period = {"period": label.from_period} if label.from_period else {}
    event = {"label": label.label, "start": label.start, "end": label.end, "file": label.file}
    return {**event, **period, **details_of(label)}
