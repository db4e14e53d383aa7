"""Read very many rows at once. Django spends most of the time making each UUID and parsing each JSON value apart."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Field, ForeignKey, JSONField, QuerySet, TextField, UUIDField
from django.db.models.functions import Cast

from apps.matches.models import Match

_READ_AS_TEXT = (UUIDField, ForeignKey, JSONField)


def plain_rows(rows: QuerySet[Any], *names: str) -> Iterator[tuple[Any, ...]]:
    """Return what `values_list` would for a model's own fields, except that ids are text."""
    fields = {name: rows.model._meta.get_field(name) for name in names}
    asked = [Cast(name, TextField()) if isinstance(fields[name], _READ_AS_TEXT) else name for name in names]
    columns = zip(*rows.values_list(*asked), strict=True)
    return zip(*map(_converted, fields.values(), columns), strict=True)


def _converted(field: Field[Any, Any], column: Sequence[Any]) -> Any:
    if isinstance(field, JSONField):
        return json.loads(f"[{','.join(column)}]")
    if isinstance(field, ForeignKey):
        return map({text: text and _with_dashes(text) for text in set(column)}.get, column)
    return map(_with_dashes, column) if isinstance(field, UUIDField) else column


def _with_dashes(text: str) -> str:
    """SQLite stores a UUID without them."""
    return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}" if len(text) == 32 else text


class Places(dict[str, tuple[UUID, float]]):
    """For each part of some matches, by its id as text: its match's id, and the match time at which it starts."""

    def __init__(self, matches: Iterable[Match]) -> None:
        by_id = {part: (match.id, start) for match in matches for part, start in match.part_starts().items()}
        super().__init__({str(part): place for part, place in by_id.items()})
        self.parts = list(by_id)
