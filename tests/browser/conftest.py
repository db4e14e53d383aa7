import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import find_chromium, launch, signed_in_context
from tests.support.server import Server

expect.set_options(timeout=60_000)


# Not for the whole session: Playwright keeps an event loop running, in which Django refuses to use the database.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Install Chromium, or name it in SADC_CHROMIUM.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site")) as server:
        server.session = server.set_up()
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def page(browser, site):
    errors = []
    with signed_in_context(browser, site, site.session) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []
