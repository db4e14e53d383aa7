"""A full match through the real server and Chromium."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import inputs
from benchmarks.measuring import print_table, warm, watching_memory
from tests.support.chromium import launch, signed_in_context
from tests.support.server import TEAM, Server

ROUNDS = 3

# Times are taken in the page, since Playwright's own waiting backs off to half a second.
STAMPS = """
const send = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (body) {
  if (body instanceof Blob) this.upload.addEventListener("load", () => (sessionStorage.lastByte = Date.now()));
  return send.call(this, body);
};
new MutationObserver(() => {
  if (document.querySelector(".moment")) window.momentsShown ??= Date.now();
  if (document.querySelector("#reels [download]")) window.reelShown ??= Date.now();
}).observe(document, { childList: true, subtree: true });
"""


def pages():
    figures = {}
    for path in (inputs.full_match(), inputs.six_hours()):
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, sync_playwright() as playwright:
            browser, session = launch(playwright), server.set_up()
            rounds = [_one_round(browser, server, session, path) for _ in range(ROUNDS if "90" in path.name else 1)]
        figures[path.name] = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    print_table(
        ["In the browser", *figures],
        *([name, *(f"{each[name]:.2f}" for each in figures.values())] for name in rounds[0]),
    )


def _new_page(browser, server, session):
    context = signed_in_context(browser, server, session)
    context.add_init_script(STAMPS)
    context.set_default_timeout(600_000)
    return context.new_page()


def _one_round(browser, server, session, path):
    page = _new_page(browser, server, session)
    page.goto(f"{server.url}/teams/{TEAM}/upload/")
    warm(path)
    web = [process for process in server.descendants() if "web" in process.cmdline()]
    with watching_memory(lambda: web) as megabytes:
        started = time.time()
        page.set_input_files("#files", path)
        page.wait_for_url("**/matches/**")
    page.wait_for_selector(".moment")
    last_byte, shown = page.evaluate("[sessionStorage.lastByte / 1000, momentsShown / 1000]")
    figures = {
        "Upload over loopback (MB/s)": path.stat().st_size / 1e6 / (last_byte - started),
        "Web processes' growth over its first 90% (MB)": max(megabytes[: len(megabytes) * 9 // 10]) - megabytes[1],
        "The same, with the check of the finished file (MB)": max(megabytes) - megabytes[1],
        "Last byte to moments on the page (s)": shown - last_byte,
    }

    url, page = page.url, _new_page(browser, server, session)
    page.goto(url, wait_until="networkidle")
    entries = page.evaluate(
        "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]"
    )
    listed = page.evaluate("momentsShown - performance.timeOrigin")
    figures["Match page with list and timeline, empty cache (s)"] = (
        max(listed, *(e["responseEnd"] for e in entries)) / 1000
    )
    figures["Transferred before play (MB)"] = sum(entry["transferSize"] for entry in entries) / 1e6
    figures["Click on a moment to playing (s)"] = page.evaluate(
        """() => new Promise((done) => {
          const started = performance.now();
          player.onplaying = () => { done((performance.now() - started) / 1000); player.pause(); };
          document.querySelector(".moment").click();
        })"""
    )
    clicked = page.evaluate("document.querySelector('.reels button').click(), Date.now()")
    page.wait_for_selector("#reels [download]")
    figures["Click to a 3-minute reel (s)"] = (page.evaluate("reelShown") - clicked) / 1000
    for context in browser.contexts:
        context.close()
    return figures
