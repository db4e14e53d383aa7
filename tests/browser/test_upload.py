import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.server import TEAM

MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def _on_the_upload_page(page, site):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{site.url}/teams/{TEAM}/upload/")


@pytest.fixture
def recording(match_video, tmp_path, request):
    return shutil.copy(match_video, tmp_path / f"{request.node.name}.mp4")


def limit_upload(page, bytes_per_second):
    conditions = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": bytes_per_second}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", conditions)


def assert_stored_once(site, page, recording):
    page.wait_for_url("**/matches/**")
    [(name,)] = site.query(f"SELECT original FROM matches_part WHERE file_name = '{recording.name}'")
    assert site.files()[name] == recording.read_bytes()


def test_a_reload_resumes_where_the_server_got_to(page, site, recording):
    limit_upload(page, MEGABYTE // 2)
    page.set_input_files("#files", recording)
    expect(page.locator(".status")).to_have_text(re.compile(r"^[\d.]+ MB of [\d.]+ MB · [\d.]+ kB/s · 0:\d\d left"))
    page.get_by_label("Competition").fill("Typed meanwhile")
    with page.expect_response("**/details"):
        page.keyboard.press("Tab")
    page.reload()

    offsets = []
    page.on("request", lambda sent: sent.method == "PATCH" and offsets.append(int(sent.headers["upload-offset"])))
    expect(page.get_by_text("Choose the same file again")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Continue").click()
    chooser.value.set_files(recording)
    assert_stored_once(site, page, recording)
    assert offsets[0] > MEGABYTE // 2
    expect(page.get_by_text("Typed meanwhile")).to_be_visible()


def test_it_carries_on_through_a_proxy_limit_a_dropped_connection_and_a_lost_last_reply(page, site, recording):
    size, troubles = recording.stat().st_size, []

    def poor_line(route):
        if route.request.method != "PATCH":
            return route.continue_()
        troubles.append(int(route.request.headers["upload-offset"]))
        if len(troubles) <= 2:
            return route.fulfill(status=413, body="Request Entity Too Large")
        if len(troubles) == 4:
            return route.abort("connectionreset")
        if size - troubles[-1] > MEGABYTE:
            return route.continue_()
        route.fetch(post_data=recording.read_bytes()[troubles[-1] :])
        return route.abort("connectionreset")

    page.route("**/uploads/*", poor_line)
    page.set_input_files("#files", recording)
    assert_stored_once(site, page, recording)
    assert troubles[:6] == [0, 0, 0, 2 * MEGABYTE, 2 * MEGABYTE, 3 * MEGABYTE]


def test_a_dropped_file_that_cannot_be_used_shows_the_cause(page):
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['%PDF-1.7'], '<b>final.mp4')); return d; }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("alert")).to_contain_text("This is a PDF")
    expect(page.locator(".upload .name")).to_have_text("<b>final.mp4")


def test_cancelling_leaves_nothing(page, site, recording):
    limit_upload(page, MEGABYTE // 8)
    page.set_input_files("#files", recording)
    expect(page.locator(".status")).to_contain_text("left")
    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        page.get_by_role("button", name="Cancel").click()
    assert site.query("SELECT id FROM matches_upload WHERE match_id IS NULL") == []


def test_several_files_become_several_matches_with_the_shared_details(page, site, short_clip, tmp_path):
    page.get_by_label("Season").fill("2026/27")
    page.set_input_files("#files", [shutil.copy(short_clip, tmp_path / f"{name}.m4a") for name in ("home", "away")])
    expect(page.get_by_role("link", name="Open match")).to_have_count(2)
    assert site.query("SELECT title FROM matches_match WHERE season = '2026/27' ORDER BY 1") == [("away",), ("home",)]
