"""The life of an import: a draft to preview, a job that applies all of it or none, and its removal."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.db.models import Q, RestrictedError
from django.utils import timezone

from apps.accounts.models import Team, User
from apps.annotations.importing.plan import NEW_TYPE, Plan, plan_import
from apps.annotations.importing.rows import NewRows, new_rows
from apps.annotations.importing.stored_plan import basis_of, store_plan, stored_plan
from apps.annotations.labelling import labelling_of, note_change
from apps.annotations.models import Coverage, LabelImport, Mark
from apps.detection.models import Prediction
from apps.detection.services import save_detection
from apps.jobs.attempts import Attempt, StoppedError
from apps.jobs.models import STOPPED, Job, JobKind, Queue
from apps.jobs.services import enqueue
from apps.jobs.spare_files import discard_folder
from apps.matches.event_types import new_event_type
from apps.matches.files import plain_file_name
from apps.matches.models import EventType, Match
from apps.matches.periods import set_kick_offs
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import EVENT, LARGEST_FILE_BYTES
from sadc_platform.engine.sizes import format_size
from sadc_platform.locks import take_turn
from sadc_platform.stores import store

IMPORT = JobKind("import", Queue.REELS, time_limit_seconds=3600)
LARGEST_READ_BY_A_PAGE_BYTES = 100_000
KEEP_DRAFTS = timedelta(days=1)

# SQLite serves no queue: a waiting writer gets in only if it finds the database free. So batches are short, with
# pauses between them, and nobody who is saving a mark notices an import.
_BATCH = 150
_PAUSE_SECONDS = 0.012


def draft_import(team: Team, file: File[bytes], *, by: User | None, near: Sequence[Match] = ()) -> LabelImport:
    """Keep a label file for its preview. `near` are the matches that it is most likely about."""
    if file.size > LARGEST_FILE_BYTES:
        raise BadInputError(
            f"The file is {format_size(file.size)}, and the limit is {format_size(LARGEST_FILE_BYTES)}."
        )
    draft = LabelImport(team=team, file_name=plain_file_name(file.name or ""), size=file.size, created_by=by)
    draft.choices = {"near": [str(match.id) for match in near]}
    draft.file = f"{draft.folder}/labels"
    # The row comes first, so that a file never lies about with nothing to name it.
    draft.save()
    file.seek(0)
    store().write(f"{draft.folder}/labels", file)
    return draft


def current_plan(draft: LabelImport) -> Plan:
    """Say what an import would do, reading the file only if something has changed since that was last said."""
    basis = basis_of(draft)
    if not (plan := stored_plan(draft, basis)):
        store_plan(draft, plan := plan_import(draft), basis)
    return plan


def preview(draft: LabelImport, choices: Mapping[str, Any]) -> Plan:
    """Keep the importer's choices and say what they would do. A file that cannot be read is removed."""
    _choose(draft, choices)
    try:
        return current_plan(draft)
    except BadInputError:
        remove_import(draft)
        raise


def _choose(draft: LabelImport, choices: Mapping[str, Any]) -> None:
    if choices:
        draft.choices |= choices
        LabelImport.objects.filter(id=draft.id, job=None).update(choices=draft.choices)


def is_large(draft: LabelImport) -> bool:
    return draft.size > LARGEST_READ_BY_A_PAGE_BYTES


def preview_without_waiting(draft: LabelImport, choices: Mapping[str, Any]) -> Plan | None:
    """As `preview`, except that a large file is read by the draft's `preview_job`, with None returned meanwhile."""
    if not is_large(draft):
        return preview(draft, choices)
    plan = stored_plan(draft, basis_of(draft))
    keeps_skipping = choices.get("skips_unmatched") in (None, bool(draft.choices.get("skips_unmatched")))
    if plan and plan.follows(choices) and keeps_skipping:
        return plan
    with transaction.atomic():
        take_turn(draft.team_id)
        _choose(draft, choices)
        draft.refresh_from_db(fields=["preview_job"])
        if choices or not draft.preview_job or draft.preview_job.is_done:
            _delete_jobs(draft.preview_job_id)
            draft.preview_job = enqueue(IMPORT, draft.team, draft.id)
            draft.save(update_fields=["preview_job"])
    return None


def _delete_jobs(*ids: UUID | None) -> None:
    Job.objects.filter(id__in=list(filter(None, ids))).delete()


@transaction.atomic
def confirm(draft: LabelImport, plan: Plan) -> Job:
    take_turn(draft.team_id)
    if plan.obstacle:
        raise BadInputError(plan.obstacle)
    draft.refresh_from_db()
    if draft.job is None:
        draft.choices, draft.job = plan.as_choices(), enqueue(IMPORT, draft.team, draft.id)
        draft.plan = draft.plan_basis = ""
        draft.save()
    return draft.job


def apply_import(attempt: Attempt) -> None:
    """Follow a draft's plan, or if this is the job for its preview, only make the plan."""
    draft = LabelImport.objects.select_related("team").get(id=attempt.job.subject)
    (_make_plan if draft.preview_job_id == attempt.job.id else _follow_plan)(attempt, draft)


def _make_plan(attempt: Attempt, draft: LabelImport) -> None:
    attempt.stage("Reading the file", 0, 1)
    basis, plan = basis_of(draft), plan_import(draft)
    with attempt.publishing():
        store_plan(draft, plan, basis)


def _follow_plan(attempt: Attempt, draft: LabelImport) -> None:
    """Write the rows in short transactions, unseen, and then let them all count in one commit."""
    attempt.stage("Reading the file", 0, 0.2)
    applied_before = _applied(draft.team)
    if (plan := plan_import(draft)).obstacle:
        raise BadInputError(plan.obstacle)
    _delete_rows(draft)
    types = _types_for(plan, draft)

    progress, total = attempt.stage("Adding the labels", 0.2, 1), sum(group.rows for group in plan.groups)
    done: list[NewRows] = []
    for rows in new_rows(plan, draft, types):
        labelling_of(rows.match)
        draft.added, draft.already_there = draft.added + rows.added, draft.already_there + rows.already_there
        for marks in _batches(rows.marks):
            with attempt.saving():
                Mark.objects.bulk_create(marks)
            time.sleep(_PAUSE_SECONDS)
        rows.marks = []
        done.append(rows)
        progress((draft.added + draft.already_there) / total)

    with attempt.publishing():
        if _applied(draft.team) != applied_before:
            # Another import got in first, and may hold the same rows. This one is handed back to start again.
            raise StoppedError
        EventType.objects.filter(id__in=draft.made_type_ids).update(is_retired=False)
        Coverage.objects.bulk_create(row for rows in done for row in rows.coverage)
        for rows in done:
            if rows.detection:
                save_detection(rows.match, rows.detection, title=draft.file_name)
            if rows.kick_offs:
                set_kick_offs(rows.match, rows.kick_offs)
            note_change(rows.match)
        draft.is_applied = True
        draft.save()


def _applied(team: Team) -> set[object]:
    return set(team.label_imports.filter(is_applied=True).values_list("id", flat=True))


def _batches(rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH))


@transaction.atomic
def _types_for(plan: Plan, draft: LabelImport) -> dict[str, EventType]:
    """Return each name's type. New ones stay retired until the import is in."""
    take_turn(draft.team_id)
    types = {}
    for key, name in plan.names.items():
        if name.choice == NEW_TYPE:
            name.event_type = new_event_type(
                draft.team, name=name.text[:100], is_key_moment=name.text == EVENT, is_retired=True
            )
            name.event_type.save()
            draft.made_type_ids.append(str(name.event_type.id))
        if name.event_type:
            types[key] = name.event_type
    draft.save(update_fields=["made_type_ids"])
    return types


def _delete_rows(label_import: LabelImport) -> None:
    marks = Mark.objects.filter(label_import=label_import)
    while ids := list(marks.values_list("id", flat=True)[: 6 * _BATCH]):
        Mark.objects.filter(id__in=ids).delete()
        time.sleep(_PAUSE_SECONDS)


def remove_import(label_import: LabelImport) -> None:
    """Take back all that an import added. Event types that came into use and analysts' decisions stay."""
    with transaction.atomic():
        take_turn(label_import.team_id)
        _delete_jobs(label_import.job_id, label_import.preview_job_id)
        touched = Q(parts__in=Coverage.objects.filter(label_import=label_import).values("part"))
        touched |= Q(parts__in=Mark.objects.filter(label_import=label_import).values("part"))
        for match in label_import.team.matches.filter(touched).distinct():
            note_change(match)
        LabelImport.objects.filter(id=label_import.id).update(is_applied=False)
        Prediction.objects.filter(part__match__team=label_import.team, detector=label_import.detector).delete()
    _delete_rows(label_import)
    folder = label_import.folder
    with transaction.atomic():
        take_turn(label_import.team_id)
        LabelImport.objects.filter(id=label_import.id).delete()
        for never_offered in EventType.objects.filter(id__in=label_import.made_type_ids, is_retired=True):
            with suppress(RestrictedError):
                never_offered.delete()
        discard_folder(folder)


def remove_abandoned_drafts() -> None:
    idle = LabelImport.objects.filter(Q(job=None) | Q(job__status__in=STOPPED), is_applied=False)
    for draft in idle.filter(created_at__lt=timezone.now() - KEEP_DRAFTS):
        remove_import(draft)
