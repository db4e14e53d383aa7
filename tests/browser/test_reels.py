import pytest
from playwright.sync_api import expect

from sadc_platform.engine.media.probe import probe
from tests.support.chromium import signed_in_context
from tests.support.server import TEAM


def test_a_reel_is_edited_rendered_and_shared_and_the_revoked_link_stops_working(
    browser, site, page, match_video, skim
):
    page.goto(site.upload(site.session, match_video))
    page.get_by_role("link", name="More choices").click()
    page.get_by_label("At most").select_option("1 minute")
    page.get_by_role("button", name="Choose the clips").click()
    names = page.locator(".clip-row b")
    expect(names).to_have_text(["Moment at 0:43", "Moment at 1:50", "Moment at 2:10", "Moment at 2:46"])
    expect(page.locator("#output")).to_contain_text("A lossless copy")

    page.get_by_role("button", name="Remove clip 4").click()
    page.get_by_role("button", name="Remove clip 2").click()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Move clip 3 earlier").click()
    page.get_by_role("button", name="Remove clip 3").click()
    expect(names).to_have_text(["Moment at 0:43", "Moment at 2:10"])
    page.get_by_role("button", name="Add", exact=True).click()
    page.locator("#offered li", has_text="Moment at 2:46").get_by_role("button").click()
    page.get_by_role("button", name="Done").click()

    page.get_by_role("button", name="Move the start later").click()
    expect(page.locator("#save-status")).to_have_text("Saved")
    expect(page.locator("#output")).to_contain_text("A lossless copy")
    page.get_by_label("Snap to keyframes").uncheck()
    page.get_by_role("button", name="Move the start later").click()
    expect(page.locator("#output")).to_contain_text("Clip 3 starts between keyframes")
    page.get_by_label("Caption").fill("Late <b>chance</b>")
    expect(page.locator("#overlay-caption")).to_have_text("Late <b>chance</b>")

    expect(page.locator("#save-status")).to_have_text("Saved")
    clips = site.query('SELECT start, "end" FROM highlights_reelclip ORDER BY position')
    preview = page.get_by_role("button", name="Play the reel")
    preview.click()
    expect(preview).to_have_attribute("aria-pressed", "true")
    jumps = skim(clips)
    assert all(pytest.approx(start, abs=0.5) in jumps for start, _ in clips[1:])
    expect(preview).to_have_attribute("aria-pressed", "false")

    page.get_by_label("Title card").fill("Cup final")
    page.get_by_role("button", name="Render").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download MP4").click()
    assert probe(download.value.path()).duration == pytest.approx(3 + sum(end - start for start, end in clips), abs=0.1)
    with page.expect_download() as download:
        page.get_by_role("button", name="This clip").click()
    assert probe(download.value.path()).duration == pytest.approx(clips[2][1] - clips[2][0], abs=0.1)

    page.get_by_role("button", name="Make a link").click()
    with browser.new_context(viewport={"width": 390, "height": 800}) as outside:
        stranger = outside.new_page()
        stranger.goto(page.get_by_label("Link", exact=True).input_value())
        stranger.get_by_role("button", name="Late <b>chance</b>").click()
        stranger.wait_for_function(
            "() => (video => !video.paused && video.currentTime > 25)(document.querySelector('video'))"
        )
        file_url = site.url + stranger.locator("video").get_attribute("src")
        page.get_by_role("button", name="Revoke").click()
        expect(page.get_by_label("Link", exact=True)).to_have_count(0)
        assert stranger.reload().status == outside.request.get(file_url).status == 404
        expect(stranger.get_by_role("heading")).to_have_text("This link no longer works")


def test_two_editors_cannot_overwrite_each_other(browser, site, page, short_clip):
    page.goto(site.upload(site.session, short_clip))
    page.get_by_role("button", name="Make reel").click()
    page.locator(".reel .name").click()
    with signed_in_context(browser, site, site.session) as context:
        other = context.new_page()
        other.goto(page.url)
        page.get_by_label("Title of the reel").fill("Mine")
        expect(page.locator("#save-status")).to_have_text("Saved")
        other.get_by_label("Title of the reel").fill("Theirs")
        expect(other.locator("#save-status")).to_contain_text("changed somewhere else")
    page.goto(f"{site.url}/teams/{TEAM}/reels/")
    expect(page.get_by_role("link", name="Mine", exact=True)).to_be_visible()
