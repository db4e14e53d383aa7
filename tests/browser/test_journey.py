import re

import pytest
from playwright.sync_api import expect

from sadc_platform.engine.generated.script import GOAL
from sadc_platform.engine.media.probe import probe
from tests.support.chromium import NAME_THE_PLAYER
from tests.support.server import EMAIL, PASSWORD, Server


def test_from_first_run_to_a_downloaded_reel(browser, match_video, script, tmp_path):
    with Server(tmp_path) as server, browser.new_context() as context:
        context.add_init_script(NAME_THE_PLAYER)
        page, errors = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))

        page.goto(server.url)
        expect(page.get_by_text("one-time set-up link")).to_be_visible()
        page.goto(server.setup_link)
        for label, text in {"Email": EMAIL, "Password": PASSWORD, "Team or club": "First team"}.items():
            page.get_by_label(label).fill(text)
        page.get_by_role("button", name="Create account").click()

        # The worker is held so that the waiting page is sure to be seen.
        worker = server.worker("analysis")[0]
        worker.suspend()
        page.get_by_role("link", name="Upload a match").click()
        expect(page.get_by_text("Up to 50 GB and 6 hours")).to_be_visible()
        page.get_by_label("Title").fill("Cup final")
        page.set_input_files("#files", match_video)
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        page.get_by_role("heading", name="Finding the moments").wait_for()
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        worker.resume()

        expect(page.locator(".moment")).to_have_count(4)
        expect(page.get_by_role("heading", level=1)).to_have_text("Cup final")
        page.locator(".moment").first.click()
        start = script.times(GOAL)[1] - 10
        page.wait_for_function(f"() => player.currentTime > {start + 0.8} && player.videoWidth === 256")
        assert page.evaluate("player.currentTime") == pytest.approx(start, abs=10)

        page.get_by_label("Length").select_option(label="30 seconds")
        page.get_by_role("button", name="Make reel").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download MP4").click()
        assert download.value.suggested_filename == "Cup final highlights.mp4"
        reel = probe(download.value.path())
        assert (reel.picture.codec, reel.sound.codec) == ("h264", "aac")
        assert 20 < reel.duration <= 30

        page.get_by_role("link", name="Edit", exact=True).click()
        page.get_by_label("Title").fill("Cup replay")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="All matches").click()
        page.wait_for_function("() => document.querySelector('.card img')?.naturalWidth === 256")
        page.get_by_label("Search matches").fill("league")
        expect(page.get_by_text("No match fits")).to_be_visible()
        page.get_by_label("Search matches").fill("REPLAY")
        page.get_by_role("link", name="Cup replay").click()
        page.get_by_role("link", name="Delete").click()
        page.get_by_role("button", name="Delete match").click()

        page.get_by_role("button", name="Try it with generated matches").click()
        expect(page.get_by_text(re.compile(r"\d moments")).first).to_be_visible()
        expect(page.get_by_text("Generated, not a real match").first).to_be_visible()
        assert errors == []
    assert "Traceback" not in server.log
