"""Keep a draft's plan without its rows, so that showing or confirming it need not read the file again."""

import hashlib
import json
from dataclasses import fields
from typing import Any

from apps.annotations.importing.plan import BAD_ROWS_SHOWN, Group, Name, Plan, importable_matches
from apps.annotations.models import LabelImport
from apps.annotations.plain_rows import plain_rows
from apps.matches.event_types import event_types
from apps.matches.models import Part, Period
from sadc_platform.engine.formats.labels import BadRow


def basis_of(draft: LabelImport) -> str:
    """Return a hash of all that a plan depends on besides the file."""
    matches = importable_matches(draft.team)
    parts = Part.objects.filter(match__in=matches).order_by("id")
    periods = Period.objects.filter(match__in=matches).order_by("id")
    facts = [
        draft.choices,
        list(plain_rows(matches.order_by("id"), "id", "title")),
        list(plain_rows(parts, "match", "position", "file_name", "duration")),
        list(plain_rows(periods, "start_part", "number", "start_seconds")),
        [(str(each.id), each.name) for each in event_types(draft.team)],
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def store_plan(draft: LabelImport, plan: Plan, basis: str) -> None:
    content = _values(plan, matches=[]) | {
        "groups": [_values(group, labels=[], match=group.match and str(group.match.id)) for group in plan.groups],
        "names": {key: _values(name, event_type=None) for key, name in plan.names.items()},
        "bad_rows": [_values(row) for row in plan.bad_rows[:BAD_ROWS_SHOWN]],
    }
    draft.plan, draft.plan_basis = json.dumps(content), basis
    LabelImport.objects.filter(id=draft.id, job=None).update(plan=draft.plan, plan_basis=basis)


def _values(row: Any, **changes: Any) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(row)} | changes


def stored_plan(draft: LabelImport, basis: str) -> Plan | None:
    """Return None unless the plan was made on this basis."""
    if draft.plan_basis != basis:
        return None
    content = json.loads(draft.plan)
    matches = {str(match.id): match for match in importable_matches(draft.team).only("title", "duration", "team")}
    types = {str(each.id): each for each in event_types(draft.team)}
    content |= {
        "matches": list(matches.values()),
        "groups": [Group(**each | {"match": matches.get(each["match"])}) for each in content["groups"]],
        "names": {
            key: Name(**each | {"event_type": types.get(each["choice"])}) for key, each in content["names"].items()
        },
        "bad_rows": [BadRow(**each) for each in content["bad_rows"]],
    }
    return Plan(**content)
