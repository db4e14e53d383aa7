"""SoccerNet's `Labels-v2.json` and `results_spotting.json`: points, in milliseconds since their half's kick-off."""

from collections.abc import Callable, Sequence
from itertools import chain

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label, LabelFile
from sadc_platform.engine.formats.periods import read_period
from sadc_platform.engine.formats.rows import (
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
from sadc_platform.engine.formats.text import encode_json, quote
from sadc_platform.engine.formats.times import check_time, parse_time

# The tag of an event that the broadcast did not show.
NOT_SHOWN = "not shown"

_NO_TEAM = "not applicable"
# SoccerNet's tools would take these rows for events, so they get a list of their own.
_NO_EVENTS = "noEvents"


def read(document: Fields) -> LabelFile:
    form, noun = ("soccernet", "annotation") if "annotations" in document else ("soccernet-predictions", "prediction")
    events = numbered(noun, read_list(document.get(f"{noun}s")))
    return collect(form, chain(events, numbered(_NO_EVENTS, read_list(document.get(_NO_EVENTS)))), _read_entry)


def write_annotations(labels: Sequence[Label]) -> bytes:
    return _write(labels, "annotations", _to_annotation)


def write_predictions(labels: Sequence[Label]) -> bytes:
    return _write(labels, "predictions", _to_prediction)


def _read_entry(value: object, place: str) -> Label:
    entry = read_object(value)
    half, _, clock = read_text(entry.get("gameTime")).partition("-")
    period = read_period(entry.get("half") or half)
    time = parse_time(clock) if entry.get("position") in (None, "") else _read_position(entry["position"])
    team, tags = read_text(entry.get("team")), read_texts(entry.get("tags"))
    if entry.get("visibility") == NOT_SHOWN and NOT_SHOWN not in tags:
        tags += (NOT_SHOWN,)
    fields = {
        **entry,
        "time": None if entry.get("label") == NO_EVENT and "start" in entry else time,
        "side": "" if team == _NO_TEAM else team,
        "tags": list(tags),
        "score": entry.get("confidence"),
    }
    return make_label(fields, place, period=period)


def _read_position(milliseconds: object) -> float:
    try:
        return check_time(float(read_text(milliseconds)) / 1000, milliseconds)
    except ValueError as error:
        raise BadInputError(f"The position {quote(milliseconds)} is not a number of milliseconds.") from error


def _write(labels: Sequence[Label], key: str, to_entry: Callable[[Label], Fields]) -> bytes:
    document = {
        "UrlLocal": next((label.file for label in labels if label.file), ""),
        key: [to_entry(label) for label in labels if label.label != NO_EVENT],
    }
    no_events = [_to_entry(label) for label in labels if label.label == NO_EVENT]
    return encode_json(document | {_NO_EVENTS: no_events} if no_events else document)


def _to_annotation(label: Label) -> Fields:
    visibility = NOT_SHOWN if NOT_SHOWN in label.tags else "visible"
    return _to_entry(label) | {"team": label.side or _NO_TEAM, "visibility": visibility}


def _to_prediction(label: Label) -> Fields:
    return {"confidence": "1.0", **_to_entry(label), "half": str(label.period)}


def _to_entry(label: Label) -> dict[str, object]:
    milliseconds = round(label.moment * 1000)
    minutes, seconds = divmod(milliseconds // 1000, 60)
    entry: dict[str, object] = {
        "gameTime": f"{label.period} - {minutes:02}:{seconds:02}",
        "label": label.label,
        "position": str(milliseconds),
    }
    if label.start != label.end:
        # Rounded like the position, which must stay between them.
        entry |= {"start": round(label.start * 1000) / 1000, "end": round(label.end * 1000) / 1000}
    if label.side:
        entry["team"] = label.side
    if label.score is not None:
        entry["confidence"] = str(label.score)
    return entry | {name: value for name, value in details_of(label).items() if name in ("player", "tags", "note")}
