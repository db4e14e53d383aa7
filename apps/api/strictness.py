"""DRF skips names that it does not know. A misspelt one would then widen a request or drop part of it unnoticed."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail


def unknown_names(sent: Iterable[str], known: Collection[str]) -> dict[str, ErrorDetail]:
    def hint(name: str) -> str:
        close = get_close_matches(name[:50], known, 1)
        return f"Did you mean {close[0]}?" if close else f"It takes {', '.join(known) or 'nothing'}."

    unknown = [name for name in sent if name not in known][:20]
    return {name: ErrorDetail(f"This request does not take it. {hint(name)}", "unknown") for name in unknown}


def misfits(field: Any, sent: object, path: str = "") -> Iterator[tuple[str, ErrorDetail]]:
    """Yield unknown names at any depth, and names missing from nested objects, which even a PATCH must send whole."""
    if isinstance(sent, list) and hasattr(field, "child"):
        for at, each in enumerate(sent):
            yield from misfits(field.child, each, f"{path}{at}.")
    elif isinstance(sent, Mapping) and isinstance(field, serializers.Serializer):
        writable = {name: each for name, each in field.fields.items() if not each.read_only}
        yield from ((path + name, error) for name, error in unknown_names(sent, writable).items())
        for name, inner in writable.items():
            if name in sent:
                yield from misfits(inner, sent[name], f"{path}{name}.")
            elif path and inner.required:
                yield path + name, ErrorDetail("This field is required.", "required")
