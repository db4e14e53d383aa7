import subprocess

from playwright.sync_api import expect

from tests.support.labelled import write_script_labels
from tests.support.pages import faults_of
from tests.support.server import SADC, TEAM


def test_from_labelled_matches_through_training_to_playing_and_mending_a_false_positive(site, page, season, tmp_path):
    scripts = {path.name: script for path, script in season.items()}
    goal = scripts["round-2.m4a"].times("Goal")[0]
    labels = write_script_labels(tmp_path / "labels.csv", scripts, without=[("round-2.m4a", goal)])
    page.goto(site.url)
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_text("Training needs three labelled matches")).to_be_visible()
    subprocess.run([*SADC, "add", "--team", TEAM, *season, labels], env=site.environment, check=True)

    page.reload()
    page.get_by_text("Options").click()
    page.get_by_label("Kind").select_option("resnet50")
    page.get_by_label("Epochs").fill("500")
    page.get_by_role("button", name="Train a model").click()
    expect(page.get_by_alt_text("Training and validation loss up to epoch")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()

    page.get_by_role("button", name="Train a model").click()
    page.get_by_role("link", name="Report for Spotter #1").click()
    expect(page.locator("#verdict")).to_contain_text("On one test match")
    false_alarms = page.get_by_role("link", name="False alarms (FP)")
    expect(false_alarms.locator("b")).to_have_text("1")

    false_alarms.click()
    start = goal // 10 * 10
    page.wait_for_function(
        f"() => (media => !media.paused && media.currentTime > {start} + 0.2)(document.querySelector('video'))"
    )
    assert page.evaluate("document.querySelector('video').currentTime") <= start + 10.5
    page.get_by_role("button", name="It happened here").click()
    expect(false_alarms).to_contain_text("0 as corrected")
    expect(false_alarms.locator("b")).to_have_text("1")
    expect(page.get_by_role("row", name="With corrected labels")).to_be_visible()

    assert faults_of(page) == []

    page.get_by_role("slider", name="Threshold").fill("0.99")
    expect(page.locator(".matrix .tp b")).to_have_text("0")
    page.get_by_role("button", name="Make active").click()
    page.goto(site.upload(site.session, next(iter(season))))
    expect(page.get_by_label("Found by").locator(":checked")).to_have_text("Found by Spotter #1")
    page.get_by_role("checkbox", name="Excitement").check()
    page.wait_for_url("**beside=excitement**")
