import pytest
from playwright.sync_api import expect

from sadc_platform.engine.detectors.moment import DEFAULT_MIN_SCORE
from sadc_platform.engine.generated.script import ATTEMPT, GOAL
from tests.support.recordings import ffmpeg
from tests.support.server import wait_for


@pytest.fixture(scope="module")
def match_url(site, match_video):
    url = site.upload(site.session, match_video)
    wait_for(lambda: "Key moments" in site.session.get(url).text)
    return url


@pytest.fixture
def starts(script):
    return [time - 10 for time in script.times(GOAL, ATTEMPT)]


def open_match(page, url):
    page.goto(url)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_enabled()


def expect_time(page, seconds, within=1.5):
    page.wait_for_function(f"() => player.readyState > 1 && Math.abs(player.currentTime - {seconds}) < {within}")


def expect_to_have_played_from(page, seconds):
    """Playing from the start instead would not get there before the wait runs out."""
    page.wait_for_function(f"() => player.readyState > 1 && player.currentTime > {seconds + 1}", timeout=1000 * seconds)
    assert page.evaluate("player.currentTime") < seconds + 20


def test_no_video_is_fetched_before_a_click_on_the_timeline_seeks(page, match_url):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    open_match(page, match_url)
    page.wait_for_load_state("networkidle")
    assert any("/tiles/" in url for url in fetched)
    assert not any("/playback" in url for url in fetched)
    width = page.locator("#timeline").bounding_box()["width"]
    page.click("#timeline", position={"x": width / 2, "y": 110})
    expect_time(page, 90, within=0.5)
    assert page.evaluate("player.paused")


def test_zooming_fetches_finer_tiles_and_keeps_the_place_under_the_pointer(page, match_url):
    open_match(page, match_url)
    width = page.locator("#timeline").bounding_box()["width"]
    page.hover("#timeline", position={"x": width / 4, "y": 110})
    with page.expect_response("**/tiles/*/0/*"):
        page.mouse.wheel(0, -750)
    page.click("#timeline", position={"x": width * 3 / 4, "y": 110})
    expect_time(page, 45 + 180 / 8 / 2, within=0.5)


def test_keys_step_through_the_moments(page, match_url, starts):
    open_match(page, match_url)
    # Otherwise it would play on for as long as a busy machine takes between the two keys.
    page.evaluate("player.defaultPlaybackRate = player.playbackRate = 1 / 16")
    for key, index in [("n", 0), ("n", 1), ("n", 2), ("p", 1)]:
        page.keyboard.press(key)
        page.keyboard.press("Space")
        expect_time(page, starts[index])
    expect(page.locator('.moment[aria-current="true"] .time')).to_have_text("1:50")


def test_sensitivity_changes_the_list_without_the_server(page, match_url):
    open_match(page, match_url)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    page.get_by_label("Sensitivity").fill("0")
    expect(page.locator(".moment .time")).to_have_text(["2:10"])
    page.get_by_label("Sensitivity").fill("70")
    page.get_by_label("Order").select_option(label="Match order")
    expect(page.locator(".moment .time")).to_have_text(["0:43", "1:50", "2:10", "2:46"])


def test_highlights_only_plays_each_moment_and_stops(page, match_url, starts, skim):
    open_match(page, match_url)
    moments = page.evaluate("JSON.parse(document.querySelector('#page-data').textContent).moments")
    spans = sorted((each["start"], each["end"]) for each in moments if each["score"] >= DEFAULT_MIN_SCORE)
    assert [start for start, _ in spans] == pytest.approx(starts, abs=1.5)
    button = page.get_by_role("button", name="Play highlights only")
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")
    assert pytest.approx(spans[1][0], abs=0.5) in skim(spans)
    expect(button).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("radio.mp3", "-q:a 5"), ("field.wav", ""), ("camcorder.ts", "-c:v mpeg2video -c:a ac3")],
)
def test_other_formats_play_and_seek(page, site, match_video, starts, tmp_path, name, encoding):
    open_match(page, site.upload(site.session, ffmpeg(tmp_path / name, "-t 70 -i", match_video, encoding)))
    page.locator(".moment").first.click()
    expect_to_have_played_from(page, starts[0])
    expect(page.locator(".stage canvas")).to_be_visible(visible=not name.endswith(".ts"))


def test_a_moment_that_is_clicked_before_there_is_a_copy_plays_when_one_comes(
    page, site, match_video, starts, tmp_path
):
    recording = ffmpeg(tmp_path / "late.ts", "-t 70 -i", match_video, "-c:v copy -c:a ac3")
    with site.held("reels"):
        page.goto(site.upload(site.session, recording))
        page.locator(".moment").first.click()
        expect(page.locator("#play")).to_be_disabled()
    expect_to_have_played_from(page, starts[0])


def test_playback_carries_on_past_damage(page, site, match_video, tmp_path):
    damaged = bytearray(match_video.read_bytes())
    middle = len(damaged) // 2
    damaged[middle : middle + 30_000] = b"\xff" * 30_000
    (path := tmp_path / "damaged.mp4").write_bytes(damaged)
    open_match(page, site.upload(site.session, path))
    page.evaluate("player.defaultPlaybackRate = 16; player.addEventListener('error', () => (window.hasFailed = true))")
    page.click("#timeline", position={"x": page.locator("#timeline").bounding_box()["width"] * 0.4, "y": 110})
    page.evaluate("player.playbackRate = 16")
    page.keyboard.press("Space")
    page.wait_for_function("() => window.hasFailed && player.currentTime > 120")
    expect(page.locator(".play-error")).to_be_hidden()
