import re

import pytest
from playwright.sync_api import expect

from tests.support.chromium import CLUB_HOST, NAME_THE_PLAYER, signed_in_context
from tests.support.recordings import ffmpeg
from tests.support.server import wait_for

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def match_url(site, match_video):
    url = site.upload(site.session, match_video)
    wait_for(lambda: "Key moments" in site.session.get(url).text)
    return url


def go_to(page, seconds):
    page.wait_for_function("() => player.readyState > 1")
    page.evaluate(f"new Promise((done) => {{ player.onseeked = done; player.currentTime = {seconds}; }})")


def expect_saved(page):
    expect(page.locator("#save-status")).to_have_text("All saved")


def listed(page):
    return page.locator(".occurrence .name")


def join(browser, link, name, **device):
    context = browser.new_context(**device)
    context.add_init_script(NAME_THE_PLAYER)
    page = context.new_page()
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start annotating").click()
    page.wait_for_url("**/stretches/**")
    return page


def test_three_fans_at_once_one_on_a_phone_over_plain_http_and_one_offline(browser, site, match_video, tmp_path):
    url = site.upload(site.session, ffmpeg(tmp_path / "cup.mp4", "-ss 30 -t 90 -i", match_video, "-c copy"))
    wait_for(lambda: "Key moments" in site.session.get(url).text)
    analyst = signed_in_context(browser, site, site.session).new_page()
    analyst.goto(f"{url}fans/")
    analyst.get_by_role("button", name="Open to fans").click()
    link = analyst.get_by_label("Link", exact=True).input_value()

    desk, flaky = (join(browser, link, name) for name in ("Desk", "Flaky"))
    phone = join(browser, link.replace("127.0.0.1", CLUB_HOST), "Phone", **PHONE)
    assert phone.evaluate("isSecureContext") is False
    expect(analyst.get_by_text("Phone, 0:00 to 1:30")).to_be_visible()
    expect(phone.get_by_role("button", name="Red card")).to_be_in_viewport()

    # The first of Flaky's marks arrives, but its reply is lost.
    go_to(flaky, 15)
    flaky.route("**/work*", lambda route: (route.fetch(), route.abort()))
    flaky.keyboard.press("g")
    expect(flaky.locator("#save-status")).to_contain_text("No connection")
    flaky.unroute_all(behavior="wait")
    go_to(flaky, 81)
    flaky.context.set_offline(True)
    flaky.keyboard.press("a")
    expect(flaky.locator("#save-status")).to_contain_text("kept on this device")

    for seconds, key in ((13, "g"), (50, "c"), (80, "a")):
        go_to(desk, seconds)
        desk.keyboard.press(key)
    go_to(phone, 14)
    phone.get_by_role("button", name="Goal", exact=True).tap()
    expect(listed(phone)).to_have_text(["Goal"])

    # Still cut off from saving, Flaky reloads.
    flaky.route("**/work*", lambda route: route.abort())
    flaky.context.set_offline(False)
    flaky.reload()
    expect(listed(flaky)).to_have_text(["Goal", "Goal attempt"])
    flaky.unroute_all(behavior="wait")

    fans = (desk, flaky, phone)
    for page in fans:
        go_to(page, 0)
        page.evaluate("player.playbackRate = 12")
        page.get_by_role("button", name="Finish stretch").click()
        expect(page.get_by_text("the rest is playing now")).to_be_visible()
    for page in fans:
        expect(page.locator("#watched-share")).to_have_text(re.compile(r"^(9[5-9]|100)%"))
        page.get_by_role("button", name="Finish stretch").click()
        expect(page.get_by_text("Thank you!")).to_be_visible()
    expect(phone.locator("#verdict")).to_have_text("You marked 1 of 2 agreed so far.")
    expect(analyst.locator(".coverage b")).to_have_text(["3 of 3"])
    assert site.query("SELECT count(*) FROM annotations_mark WHERE NOT is_trusted") == [(6,)]

    analyst.get_by_role("link", name="Adjudicate").click()
    expect(analyst.locator(".occurrence")).to_have_text(
        ["0:14Goal3 of 3", "0:50CornerDisputed · 1 of 3", "1:20Goal attempt2 of 3"]
    )
    analyst.keyboard.press("ArrowDown")
    expect(analyst.get_by_text("Marked by Desk; 3 watched.")).to_be_visible()
    analyst.keyboard.press("Shift+F")
    analyst.keyboard.press("Enter")
    expect(analyst.get_by_text("edited Corner at 0:50 to Free kick at 0:50")).to_be_visible()
    expect(analyst.get_by_text("No disputes")).to_be_visible()
    phone.get_by_role("link", name="Leaderboard").tap()
    expect(phone.locator("tbody tr")).to_have_count(3)


def test_marks_can_be_dragged_retyped_undone_and_redone(page, match_url):
    page.goto(f"{match_url}annotate/")
    go_to(page, 60)
    for key in (".", "ArrowRight", "g", ">", ">"):
        page.keyboard.press(key)
    edges = page.locator(".edges b")
    expect(edges).to_have_text(["0:56", "1:06", "1:21"])
    assert page.evaluate("player.playbackRate") == 2

    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 81 / 180, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 100.5 / 180, box["y"] + 40, steps=4)
    page.mouse.up()
    expect(edges).to_have_text(["0:56", "1:06", "1:40"])
    page.keyboard.press("Shift+P")
    page.keyboard.press("Delete")
    expect(listed(page)).to_have_count(0)
    for key in ("Control+z", "Control+z", "Control+z", "Control+Shift+z"):
        page.keyboard.press(key)
    page.get_by_text("Side, player, tags and note").click()
    page.get_by_label("Player", exact=True).last.fill("gap")
    page.keyboard.press("Enter")
    expect_saved(page)

    page.reload()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".occurrence")).to_have_text(["1:06Goalgap"])
    expect(edges).to_have_text(["0:56", "1:06", "1:40"])
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Yellow card")


def test_quick_review_has_the_next_clip_ready_and_takes_one_key_each(page, match_url):
    page.goto(f"{match_url}review/")
    clips = page.evaluate("JSON.parse(document.querySelector('#page-data').textContent).clips")
    page.keyboard.press("Space")
    for number, key in enumerate("g0c"):
        page.wait_for_function(f"() => player.currentTime > {clips[number]['span'][0] + 0.7} && !player.paused")
        waiting = "document.querySelector('.stage[hidden] video')"
        page.wait_for_function(
            f"() => {waiting}.readyState > 1 && Math.abs({waiting}.currentTime - {clips[number + 1]['span'][0]}) < 0.1"
        )
        page.keyboard.press(key)
        expect(page.locator("#clip-count")).to_have_text(f"{number + 2} of {len(clips)}")
    expect_saved(page)
    page.goto(f"{match_url}adjudicate/")
    expect(listed(page)).to_have_count(2)
    expect(page.get_by_text("0% of the match has been watched")).to_be_visible()


def test_a_label_file_goes_through_its_preview_to_a_playable_event_and_out_again(page, match_url, tmp_path):
    (labels := tmp_path / "notes.txt").write_text("100\t110\tTor\n")
    page.goto(f"{match_url}labels/")
    page.get_by_label("Label file").set_input_files(labels)
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url("**/imports/*/")
    # The second choice is made before the answer to the first can come, and must outlast it.
    kind = page.get_by_label("Type for Tor").element_handle()
    kind.evaluate(
        """(select) => ["Corner", "Red card"].forEach((name) => {
          select.value = [...select.options].find(({ label }) => label === name).value;
          select.dispatchEvent(new Event("change", { bubbles: true }));
        })"""
    )
    kind.wait_for_element_state("hidden")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See the events").click()
    page.get_by_label("Type").select_option(label="Red card")
    page.get_by_role("link", name="Red card 1:45").click()
    page.wait_for_function("() => player?.readyState > 1 && Math.abs(player.currentTime - 100) < 5")
    page.get_by_role("main").get_by_role("link", name="Label files").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "Red card,100,109,match.mp4" in download.value.path().read_text()


def test_no_click_or_added_event_is_lost_to_a_redraw(page, match_url):
    page.goto(f"{match_url}adjudicate/")
    for seconds, key in ((120, "y"), (150, "r")):
        go_to(page, seconds)
        page.keyboard.press(key)
    expect(page.locator(".occurrence .about")).to_have_text(["Accepted", "Accepted"])
    page.get_by_text("Side, player, tags and note").click()
    page.get_by_label("Note").fill("Late tackle")
    page.locator(".occurrence").first.click()
    expect(page.locator('.occurrence[aria-current="true"] .name')).to_have_text("Yellow card")
