import pytest
from playwright.sync_api import expect

from tests.support.recordings import AWKWARD, ffmpeg, flash_and_beep
from tests.support.server import TEAM, wait_for

UNUSABLE = {"3gp_640x360.3gp": "no audio track", "auth.mov": "too short"}
IS_WHITE = """(() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(player, 0, 0, 1, 1);
  return context.getImageData(0, 0, 1, 1).data[0] > 128;
})()"""


def seek_in_part(page, seconds):
    page.evaluate(
        f"new Promise((done) => {{ player.requestVideoFrameCallback(done); player.currentTime = {seconds}; }})"
    )


def click_timeline(page, share):
    page.click("#timeline", position={"x": page.locator("#timeline").bounding_box()["width"] * share, "y": 8})


def wait_until_idle(site):
    wait_for(lambda: not site.query("SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"))


def test_two_halves_are_uploaded_as_one_match_that_plays_across_the_join_and_gets_a_clock(
    site, page, match_video, tmp_path
):
    halves = [
        ffmpeg(tmp_path / name, f"-ss {at} -t 90 -i", match_video, "-c copy")
        for name, at in (("Second half.mp4", 90), ("first half.mp4", 0))
    ]
    page.goto(f"{site.url}/teams/{TEAM}/upload/", wait_until="networkidle")
    page.set_input_files("#files", halves)
    page.get_by_label("These files are parts of one match").check()
    expect(page.locator(".footage ol b")).to_have_text(["first half.mp4", "Second half.mp4"])
    wait_until_idle(site)
    page.reload()

    click_timeline(page, 0.49)
    first_url = page.evaluate("player.src")
    page.click("#play")
    # The page pauses itself, since the clock is set from where it stops.
    page.wait_for_function("() => document.querySelector('#time').textContent >= '1:31' && (player.pause(), true)")
    assert page.evaluate("player.src") != first_url
    page.get_by_role("button", name="Set the kick-off of second half").click()
    page.get_by_label("First half: kick-off", exact=True).fill("0:05")
    page.get_by_label("First half: end", exact=True).fill("1:20")
    page.get_by_role("button", name="Save the clock").click()
    page.get_by_role("link", name="Moments").click()
    page.get_by_label("Order").select_option("time")
    expect(page.locator(".moment .time")).to_have_text(["1'", "46'", "46'", "47'"])


def test_picture_and_marks_agree_in_every_awkward_recording_and_across_their_joins(site, page, tmp_path):
    source = flash_and_beep(tmp_path / "source.mp4", 20)
    first, *others = (
        site.upload(site.session, ffmpeg(tmp_path / name, "-i", source, how)) for name, how in AWKWARD.items()
    )
    wait_until_idle(site)
    site.session.post(f"{first}footage/join/", {"others": [url.split("/")[-2] for url in others]}).raise_for_status()
    page.goto(f"{first}annotate/")
    page.get_by_role("button", name="Show all").click()
    for number in range(len(AWKWARD)):
        click_timeline(page, (number + 0.7) / len(AWKWARD))
        page.wait_for_function("() => player.readyState > 1 && !player.seeking")
        shown = []
        for seconds in (9.95, 10.05):
            seek_in_part(page, seconds)
            shown.append(page.evaluate(IS_WHITE))
        assert shown == [False, True], number
        page.keyboard.press("g")
    expect(page.locator("#save-status")).to_have_text("All saved")
    marks = dict(
        site.query("SELECT file_name, time FROM annotations_mark JOIN matches_part ON part_id = matches_part.id")
    )
    assert marks == pytest.approx(dict.fromkeys(AWKWARD, 10.05), abs=0.005)


def test_every_sample_container_plays_and_seeks_or_is_refused_with_its_cause(site, page, samples):
    paths = sorted((samples / "containers").iterdir())
    for name, cause in UNUSABLE.items():
        with pytest.raises(AssertionError, match=cause):
            site.upload(site.session, samples / "containers" / name)
    urls = {path.name: site.upload(site.session, path) for path in paths if path.name not in UNUSABLE}
    wait_until_idle(site)
    for name, url in urls.items():
        page.goto(url)
        duration = page.evaluate("JSON.parse(document.querySelector('#page-data').textContent).duration")
        click_timeline(page, 0.5)
        page.wait_for_function("() => player.readyState > 1 && !player.seeking")
        assert page.evaluate("player.currentTime") == pytest.approx(duration / 2, abs=0.05 + duration / 500), name
        page.click("#play")
        page.wait_for_function(f"() => player.currentTime > {duration / 2 + min(duration / 4, 0.3)}")
        assert page.evaluate("player.error") is None, name
    assert len(urls) == 8
