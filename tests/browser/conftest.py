import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import CLUB_HOST, find_chromium, launch, signed_in_context
from tests.support.server import Server

expect.set_options(timeout=60_000)

# The policy stays in force, so give `wait_for_function` a function: it would pass a bare expression to `eval`.
THROW_ON_VIOLATION = """addEventListener("securitypolicyviolation", (event) => {
  throw new Error(`${event.effectiveDirective} refused ${event.blockedURI} at ${event.sourceFile}:${event.lineNumber}`);
});"""


# Not for the whole session: Playwright keeps an event loop running, in which Django refuses to use the database.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Install Chromium, or name it in SADC_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        browser.errors, new_context = [], browser.new_context

        def watched_context(**options):
            context = new_context(**options)
            context.set_default_timeout(90_000)
            context.add_init_script(THROW_ON_VIOLATION)
            context.on("weberror", lambda error: browser.errors.append(error.error))
            return context

        browser.new_context = watched_context
        yield browser


@pytest.fixture(autouse=True)
def _no_script_error_or_policy_violation(browser):
    browser.errors.clear()
    yield
    for context in browser.contexts:
        context.close()
    assert browser.errors == []


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site"), SADC_ALLOWED_HOSTS=CLUB_HOST) as server:
        server.session = server.set_up()
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def page(browser, site):
    with signed_in_context(browser, site, site.session) as context:
        yield context.new_page()


@pytest.fixture
def skim(page):
    def to_the_end_of_each(spans):
        """Follow a playlist at normal speed, where a stall cannot carry it past a span, and return where it jumped."""
        page.evaluate("window.jumps = []; player.addEventListener('seeking', () => jumps.push(player.currentTime))")
        for start, end in spans:
            page.wait_for_function(
                f"() => !player.paused && !player.seeking && player.currentTime >= {start}"
                f" && player.currentTime < {end} && (player.currentTime = {end - 0.2})"
            )
        page.wait_for_function("() => player.paused")
        return page.evaluate("jumps")

    return to_the_end_of_each
