from io import BytesIO

import pytest
from django.db import transaction

from apps.jobs import services
from apps.jobs.attempts import Attempt
from apps.jobs.models import JobKind, Queue, SpareFile
from apps.jobs.spare_files import discard_folder, remove_spare_files
from sadc_platform.engine.progress import ignore_progress
from sadc_platform.stores import store
from sadc_platform.stores.base import StoreError


def test_a_killed_workers_file_stays_while_its_job_runs_and_is_swept_afterwards(team, stored_files, tmp_path):
    job = services.claim(services.enqueue(JobKind("test", Queue.ANALYSIS, 60), team, "subject").id)
    (tmp_path / "result.txt").write_text("result")
    Attempt(job, is_stopping=bool, watcher=ignore_progress, abort=print).store(tmp_path / "result.txt", "results")
    remove_spare_files()
    assert len(stored_files()) == 1
    services.record_death(job, "Killed.")
    remove_spare_files()
    assert (stored_files(), SpareFile.objects.count()) == ([], 0)


def test_a_deletion_waits_for_its_commit_outlasts_an_outage_and_takes_only_its_folder(stored_files, monkeypatch):
    def away(*_):
        raise StoreError("Away.")

    for name in ("reels/1/a.mp4", "reels/1/cache/b", "reels/10/a.mp4"):
        store().write(name, BytesIO(b"content"))
    with pytest.raises(ZeroDivisionError), transaction.atomic():  # noqa: PT012
        discard_folder("reels/10")
        _ = 1 / 0
    with monkeypatch.context() as patched:
        patched.setattr(type(store()), "delete", away)
        discard_folder("reels/1")
        assert len(stored_files()) == 3
    remove_spare_files()
    assert list(map(str, stored_files())) == ["reels/10/a.mp4"]
