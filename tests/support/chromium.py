import os
import shutil

# A name for this machine that browsers do not treat as secure, as they would not treat its address on a network.
CLUB_HOST = "club.test"

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

NAME_THE_PLAYER = """Object.defineProperty(window, "player", {
  get: () => document.querySelector(".stage:not([hidden]) :is(video, audio)"),
});"""


def find_chromium():
    """Playwright's own build has no H.264, so an installed Chromium or Chrome is used."""
    names = [os.environ.get("SADC_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(),
        args=[*_QUIET, "--mute-audio", f"--host-resolver-rules=MAP {CLUB_HOST} 127.0.0.1"],
    )


def signed_in_context(browser, server, session, **options):
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
    context.add_init_script(NAME_THE_PLAYER)
    context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in session.cookies.items()])
    return context
