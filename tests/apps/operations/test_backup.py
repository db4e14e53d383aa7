import json
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from apps.accounts.models import Team
from apps.jobs.spare_files import remove_spare_files
from apps.matches.files import hear, local_path
from apps.matches.models import Match
from apps.matches.uploads import receive, start_upload
from apps.operations import inventory
from apps.operations.backup import tables
from apps.operations.backup.writing import write_backup
from apps.operations.deletion import delete_match
from sadc_platform.engine.errors import BadInputError
from sadc_platform.stores import store
from tests.support.server import SADC, SERVICES, Server

DUMP = ["dumpdata", "--exclude", "accounts.signingkey", "--exclude", "jobs.process"]


def run(installation, *arguments, command=SADC):
    return subprocess.run(
        [*command, *map(str, arguments)], env=installation.environment, capture_output=True, text=True
    )


def manage(installation, *arguments):
    result = run(installation, *arguments, command=[sys.executable, "manage.py"])
    assert result.returncode == 0, result.stderr
    return result.stdout


def by_key(dump):
    return {(row["model"], row["pk"]): row["fields"] for row in json.loads(dump)}


def in_a_thread(work):
    """With a connection of its own, as another process has."""
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(work).result()
        finally:
            pool.submit(lambda: connection.close())


def test_one_of_everything_is_restored_equal_into_each_kind_of_installation(fill, team, stored_files, tmp_path):
    fill(team, "Final 😀")
    call_command(*DUMP, stdout=(dump := StringIO()))
    files = {str(name): local_path(str(name)).read_bytes() for name in stored_files()}
    write_backup(archive := tmp_path / "first.zip")
    assert archive.stat().st_mode & 0o777 == 0o600

    targets = [Server(tmp_path / "laptop", services=None), *([Server(tmp_path / "cluster")] if SERVICES else [])]
    for target in targets:
        restored = run(target, "restore", archive)
        assert restored.returncode == 0, restored.stderr
        assert by_key(manage(target, *DUMP)) == by_key(dump.getvalue())
        assert target.files() == files
        archive = target.data.with_name("again.zip")
        assert run(target, "backup", archive).returncode == 0
    assert json.loads(ZipFile(archive).read("manifest.json"))["signing_key"] == settings.SECRET_KEY
    # New rows get numbers that the restored ones do not have.
    assert (
        run(target, "add", "--team", "other", local_path(Match.objects.first().parts.get().original.name)).returncode
        == 0
    )

    refused = run(target, "restore", archive)
    assert (refused.returncode, "has data already" in refused.stderr) == (1, True)


def test_what_happens_during_a_backup_neither_shows_in_it_nor_damages_it(match, stored_files, tmp_path, monkeypatch):
    files, read_rows = list(map(str, stored_files())), tables.read_rows

    def change_things_first(table):
        monkeypatch.setattr(tables, "read_rows", read_rows)
        in_a_thread(lambda: (delete_match(match), Team.objects.create(slug="late"), remove_spare_files()))
        return read_rows(table)

    monkeypatch.setattr(tables, "read_rows", change_things_first)
    manifest = write_backup(tmp_path / "backup.zip")
    assert [manifest.row_counts[name] for name in ("accounts_team", "matches_match", "matches_part")] == [1, 1, 1]
    assert (sorted(manifest.sha256), manifest.missing, Match.objects.count()) == (files, [], 0)
    remove_spare_files()
    assert stored_files() == []


def test_a_backup_of_an_earlier_version_is_brought_up_to_date_and_damage_is_named(short_clip, tmp_path):
    old, new, archive = Server(tmp_path / "old", services=None), Server(tmp_path / "new"), tmp_path / "backup.zip"
    assert "nothing to back up" in run(old, "backup", archive).stderr
    run(old, "add", "--team", "club", short_clip)
    manage(old, "migrate", "accounts", "0002")
    assert run(old, "backup", archive).returncode == 0
    assert "exists already" in run(old, "backup", archive).stderr

    content = archive.read_bytes()
    at = content.index(short_clip.read_bytes()[:500]) + 400
    for damaged in (content[:-100], content[:at] + b"damage" + content[at + 6 :]):
        (tmp_path / "damaged.zip").write_bytes(damaged)
        refused = run(new, "restore", tmp_path / "damaged.zip")
        assert (refused.returncode, "is damaged" in refused.stderr, new.files()) == (1, True, {})

    assert run(new, "migrate").returncode == run(new, "restore", archive).returncode == 0
    assert new.query("SELECT slug, quota_gb FROM accounts_team") == [("club", None)]
    assert new.files() == old.files()


def test_a_missing_file_is_listed_and_a_name_outside_the_store_is_refused(match, tmp_path):
    store().delete(match.thumbnail.name)
    manifest = write_backup(tmp_path / "backup.zip")
    assert manifest.missing == [match.thumbnail.name]
    manifest.sha256["../outside"] = ""
    with ZipFile(tmp_path / "edited.zip", "w") as edited:
        manifest.write(edited)
    with pytest.raises(BadInputError, match="outside the store"):
        manifest.read(ZipFile(tmp_path / "edited.zip"))


def test_only_old_files_that_nothing_names_are_orphans(match, team, monkeypatch):
    receive(start_upload(team, None, file_name="next.mp4", size=9, details={}), 0, BytesIO(b"some").read)
    hear(match.layout()).cache["kept.npy"] = b"embeddings"
    for name in (orphan := f"parts/{uuid.uuid4()}/original.mp4", f"staging/{orphan}", "backups/sadc.zip"):
        store().write(name, BytesIO(b"content"))
    assert inventory.find_orphans() == []
    monkeypatch.setattr(inventory, "ORPHAN_AFTER", timedelta(minutes=-1))
    assert [entry.name for entry in inventory.find_orphans()] == [orphan]
