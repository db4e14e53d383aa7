"""Sportscode XML: instances with a code, a span and grouped labels."""

import io
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sadc_platform.engine.formats.labels import Label, LabelFile, NotLabelsError
from sadc_platform.engine.formats.rows import collect, details_of, make_label, numbered
from sadc_platform.engine.formats.text import NOT_IN_XML, encode
from sadc_platform.engine.formats.times import is_time
from sadc_platform.engine.formats.xml_elements import read_elements

# Clubs have their own uses for groups called Time and Score.
_GROUPS = {"side": "Team", "player": "Player", "time": "SADC time", "score": "SADC score"}
_FIELDS = {group.casefold(): field for field, group in _GROUPS.items()} | {"side": "side"}
_AFTER_GROUP = ": "


def read(text: str) -> LabelFile:
    if not re.search(r"<(?:\w+:)?ALL_INSTANCES\b", text, re.IGNORECASE):
        raise NotLabelsError("This is not Sportscode XML: it has no ALL_INSTANCES.")
    instances = read_elements(io.BytesIO(encode(text.lstrip())), "instance", encoding="utf-8")
    return collect("sportscode", numbered("instance", instances), _read_instance)


def write(labels: Sequence[Label]) -> bytes:
    root = Element("file")
    instances = SubElement(root, "ALL_INSTANCES")
    for number, label in enumerate(labels, 1):
        instance = _add(instances, "instance", ID=number, start=label.start, end=label.end, code=label.label)
        for texts in _to_groups(label):
            _add(instance, "label", **texts)
        if label.note:
            SubElement(instance, "free_text").text = label.note
    indent(root)
    # A parser turns a bare carriage return into a line feed.
    body = re.sub(f"[{NOT_IN_XML}]", "\ufffd", tostring(root, encoding="unicode")).replace("\r", "&#13;")
    return encode(f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n')


def _read_instance(instance: Element, place: str) -> Label:
    tags: list[str] = []
    fields: dict[str, object] = {
        "label": instance.findtext("code"),
        "start": _cut_at_zero(instance.findtext("start", "").strip()),
        "end": instance.findtext("end"),
        "note": instance.findtext("free_text"),
        "tags": tags,
    }
    for label in instance.findall("label"):
        group, text = label.findtext("group", "").strip(), label.findtext("text", "").strip()
        field = _FIELDS.get(group.casefold())
        if text and field and field not in fields:
            fields[field] = text
        elif text:
            tags.append(group + _AFTER_GROUP + text if group else text)
    return make_label(fields, place)


def _cut_at_zero(start: str) -> str:
    """A code button's lead time can reach back to before the video begins."""
    return "0" if start.startswith("-") and is_time(start[1:]) else start


def _to_groups(label: Label) -> Iterator[dict[str, object]]:
    yield from ({"group": _GROUPS[name], "text": value} for name, value in details_of(label).items() if name in _GROUPS)
    for tag in label.tags:
        group, _, text = tag.partition(_AFTER_GROUP)
        reads_back = group and text and (group, text) == (group.strip(), text.strip())
        yield {"group": group, "text": text} if reads_back and group.casefold() not in _FIELDS else {"text": tag}


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, value in children.items():
        SubElement(element, name).text = str(value)
    return element
