import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.jobs.models import Job
from apps.matches import uploads
from apps.matches.content_hash import content_hash
from apps.matches.files import local_path
from apps.matches.models import Match, Upload
from sadc_platform.stores import store
from sadc_platform.stores.base import BLOCK_BYTES
from tests.support.recordings import ffmpeg
from tests.support.server import tus_metadata

TUS = {"Tus-Resumable": "1.0.0"}


@pytest.fixture
def content(short_clip):
    return short_clip.read_bytes()


def create(client, size, **metadata):
    headers = {"Upload-Length": str(size), "Upload-Metadata": tus_metadata(**{"filename": "final.m4a"} | metadata)}
    return client.post("/teams/first-team/uploads/", headers=TUS | headers)


def patch(client, url, offset, body):
    headers = TUS | {"Upload-Offset": str(offset)}
    about = {"CONTENT_TYPE": "application/offset+octet-stream", "CONTENT_LENGTH": str(len(body))}
    return client.generic("PATCH", url, body, headers=headers, **about)


def test_an_upload_resumes_from_the_servers_offset_and_keeps_its_details(admin, content, stored_files):
    url = create(admin, len(content), home="Zürich", away="Reds", date="2026-12-26", season="2026/27")["Location"]
    assert patch(admin, url, 0, content[:1000])["Upload-Offset"] == "1000"
    assert [patch(admin, url, offset, b"x").status_code for offset in (0, 1001)] == [409, 409]
    assert admin.head(url, headers=TUS)["Upload-Offset"] == "1000"
    assert not Match.objects.exists()
    done = patch(admin, url, 1000, content[1000:])
    match = Match.objects.get()
    assert done["SADC-Match"] == match.get_absolute_url()
    assert (match.title, match.date, match.season) == ("Zürich v Reds", date(2026, 12, 26), "2026/27")
    assert [local_path(str(name)).read_bytes() for name in stored_files()] == [content]


def test_finishing_twice_makes_one_match_and_deleting_the_upload_then_keeps_it(admin, content, stored_files):
    url = create(admin, len(content))["Location"]
    replies = [patch(admin, url, 0, content), admin.head(url, headers=TUS), patch(admin, url, len(content), b"")]
    assert len({reply["SADC-Match"] for reply in replies}) == 1
    admin.delete(url, headers=TUS)
    assert (Match.objects.count(), Job.objects.count(), len(stored_files())) == (1, 1, 1)


def test_a_crash_after_the_last_byte_is_made_good_once_by_whoever_asks(admin, content):
    url = create(admin, len(content))["Location"]
    uploads.receive(Upload.objects.get(), 0, io.BytesIO(content).read)

    def ask(_):
        try:
            return admin.head(url, headers=TUS)["SADC-Match"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == {Match.objects.get().get_absolute_url()}


def test_a_stale_connection_cannot_write_over_its_replacement(admin, content, stored_files):
    url = create(admin, len(content))["Location"]
    stale = Upload.objects.get()
    patch(admin, url, 0, content[:1000])
    with pytest.raises(uploads.WrongOffsetError):
        uploads.receive(stale, 0, io.BytesIO(b"x" * 500).read)
    patch(admin, url, 1000, content[1000:])
    assert [local_path(str(name)).read_bytes() for name in stored_files()] == [content]


@pytest.mark.parametrize("chunk", [3_000_001, BLOCK_BYTES, 10**8])
def test_the_file_and_its_hash_do_not_depend_on_the_chunks(admin, short_clip, tmp_path, chunk):
    path = ffmpeg(
        tmp_path / "three-blocks.wav", "-i", short_clip, "-ar 96000 -ac 2 -c:a pcm_f32le -af apad=whole_dur=24"
    )
    content = path.read_bytes()
    url = create(admin, len(content))["Location"]
    for offset in range(0, len(content), chunk):
        patch(admin, url, offset, content[offset : offset + chunk])
    part = Match.objects.get().parts.get()
    assert 2 * BLOCK_BYTES < len(content) == part.size
    assert (part.content_hash, local_path(part.original.name).read_bytes() == content) == (content_hash(path), True)


def test_the_same_fingerprint_continues_only_its_owners_upload(admin, sign_in, team):
    first, again, other_file = (create(admin, 9, fingerprint=text)["Location"] for text in "aab")
    other_person = create(sign_in(team, "analyst"), 9, fingerprint="a")["Location"]
    assert first == again
    assert len({first, other_file, other_person}) == 3


def test_details_typed_during_or_just_after_an_upload_are_kept(admin, content):
    url = create(admin, len(content), competition="Cup")["Location"]
    admin.post(f"{url}/details", {"home": "Blues"})
    patch(admin, url, 0, content)
    admin.post(f"{url}/details", {"title": "The final"})
    assert list(Match.objects.values_list("title", "home", "competition")) == [("The final", "Blues", "Cup")]


def test_an_unusable_file_is_refused_and_leaves_nothing(admin, stored_files):
    reply = patch(admin, create(admin, 9)["Location"], 0, b"%PDF-1.7\n")
    assert reply.status_code == 400
    assert "PDF" in reply.text
    assert not any(model.objects.exists() for model in (Upload, Match, Job))
    assert stored_files() == []


def test_a_match_over_the_limit_is_refused(admin, content, settings, stored_files):
    settings.MAX_MATCH_SECONDS = 10
    assert "limit of 0:10" in patch(admin, create(admin, len(content))["Location"], 0, content).text
    assert stored_files() == []


@pytest.mark.parametrize(
    ("size", "metadata", "status", "cause"),
    [
        (50 * 10**9 + 10**8, {}, 413, "the limit is 50 GB"),
        (0, {}, 400, "empty"),
        (-1, {}, 400, "Upload-Length"),
        ("²", {}, 400, "Upload-Length"),
        (9, {"date": "soon"}, 400, "Date"),
        (9, {"title": "x" * 201}, 400, "Title"),
    ],
)
def test_what_cannot_work_is_refused_before_any_byte(admin, size, metadata, status, cause):
    reply = create(admin, size, **metadata)
    assert (reply.status_code, cause in reply.text, Upload.objects.count()) == (status, True, 0)


def test_free_space_counts_uploads_under_way(admin, settings):
    settings.MAX_FILE_BYTES, settings.S3_URL = 10**17, ""
    statuses = [create(admin, store().free_bytes() * 6 // 10).status_code for _ in range(2)]
    assert statuses == [201, 507]


def test_a_quota_counts_matches_and_unfinished_uploads_and_a_teams_own_comes_first(admin, team, match, settings):
    settings.TEAM_QUOTA_BYTES = match.parts.get().size + 1000
    first, second = create(admin, 600), create(admin, 600)
    assert (first.status_code, second.status_code) == (201, 413)
    assert "400 bytes left" in second.text
    admin.delete(first["Location"], headers=TUS)
    assert create(admin, 1000).status_code == 201
    team.quota_gb = 1
    team.save()
    assert [create(admin, size).status_code for size in (10**9, 10**8)] == [413, 201]


def test_protocol_mistakes_get_tus_statuses(admin):
    url = create(admin, 9)["Location"]
    assert admin.head(url).status_code == 412
    assert admin.patch(url, b"x", headers=TUS | {"Upload-Offset": "0"}).status_code == 415
    assert patch(admin, url, 0, b"x" * 10).status_code == 400
    broken = TUS | {"Upload-Length": "9", "Upload-Metadata": "filename ***"}
    assert admin.post("/teams/first-team/uploads/", headers=broken).status_code == 400
    assert admin.options(url)["Tus-Max-Size"] == str(50 * 10**9)


def test_a_file_name_never_becomes_a_path(admin, content, stored_files):
    patch(admin, create(admin, len(content), filename="../../-i\nconcat:a|b\0.m4a")["Location"], 0, content)
    assert [path.name for path in stored_files()] == ["original.m4a"]
    assert Match.objects.get().title == "-i concat:a|b"


def test_cancelled_and_abandoned_uploads_are_removed_and_matches_are_not(admin, match, stored_files):
    kept = stored_files()
    admin.delete(create(admin, 9)["Location"], headers=TUS)
    patch(admin, create(admin, 9)["Location"], 0, b"some")
    Upload.objects.update(touched_at=timezone.now() - timedelta(days=8))
    uploads.discard_abandoned()
    assert (stored_files(), Upload.objects.count(), Match.objects.count()) == (kept, 0, 1)


def test_cancelling_while_a_piece_is_being_written_is_no_server_error(admin, content, monkeypatch, stored_files):
    append = type(store()).append

    def cancel_meanwhile(*arguments, **options):
        uploads.discard(Upload.objects.get())
        return append(*arguments, **options)

    monkeypatch.setattr(type(store()), "append", cancel_meanwhile)
    assert patch(admin, create(admin, len(content))["Location"], 0, content).status_code == 404
    assert (Match.objects.count(), stored_files()) == (0, [])


@pytest.mark.parametrize("offset", [1000, BLOCK_BYTES])
def test_an_upload_whose_beginning_was_lost_is_never_taken_for_whole(admin, offset, stored_files):
    url = create(admin, offset + 9)["Location"]
    patch(admin, url, 0, bytes(offset))
    store().delete("parts/")
    assert patch(admin, url, offset, bytes(9)).status_code == 404
    assert (Upload.objects.count(), stored_files()) == (0, [])
