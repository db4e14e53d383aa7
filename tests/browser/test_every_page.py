"""Follow every link, with hostile text wherever people can type. No page may have a fault or log an error."""

import shutil
from urllib.parse import urlsplit

from django.urls import resolve

from tests.support.labelled import write_script_labels
from tests.support.pages import HOSTILE, faults_of
from tests.support.server import TEAM, wait_for

LINKS = "links => links.filter(link => !link.download && link.origin === location.origin).map(link => link.href)"
# These are deep in the site, so a crawl that finds them has gone through the rest.
EXPECTED = {
    "adjudicate",
    "reel",
    "report",
    "dataset",
    "import",
    "delete_team",
    "admin:accounts_user_change",
    "api:docs",
}


def fill(site, season, tmp_path):
    """Make one of everything but a trained model, and return the links for outsiders."""
    session = site.session
    made = session.post(f"{site.url}/account/tokens/", {"name": HOSTILE, "days": 1}).text
    token = made.partition('readonly value="')[2].partition('"')[0]

    def api(method, path, files=None, **body):
        sent = {"files": files} if files else {"json": body or None}
        reply = session.request(
            method, f"{site.url}/api/v1/{path}", headers={"Authorization": f"Bearer {token}"}, **sent
        )
        assert reply.ok, reply.text
        wait_for(lambda: not site.query("SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"))
        return reply.json()

    session.post(f"{site.url}/account/", {"name": HOSTILE})
    scripts = {f"<x-made>{path.name}": (path, script) for path, script in list(season.items())[:3]}
    for name, (path, _) in scripts.items():
        match = site.upload(session, shutil.copy(path, tmp_path / name)).split("/")[-2]
        api("PATCH", f"matches/{match}/", **dict.fromkeys(("title", "home", "season"), HOSTILE))
    labels = write_script_labels(tmp_path / "labels.csv", {name: script for name, (_, script) in scripts.items()})
    imported = api("POST", "imports/", {"file": ("<x-made>.csv", labels.read_bytes())})
    api("POST", f"imports/{imported['id']}/confirm/")
    kind = api("POST", "event-types/", name=HOSTILE, key="x")["id"]
    api("POST", "marks/", match=match, marks=[{"type": kind, "time": 5, "player": HOSTILE, "tags": [HOSTILE]}])
    api("POST", "reports/", model=None, window_seconds=10)
    api("PUT", f"matches/{match}/fans/", is_open=True)
    api("PATCH", f"teams/{TEAM}/", name=HOSTILE)
    clip = {"match": match, "start": 0, "end": 5, "caption": HOSTILE}
    reel = api("POST", "reels/", match=match, title=HOSTILE)["id"]
    api("PATCH", f"reels/{reel}/", clips=[clip])
    return api("POST", "links/", reel=reel)["link"], api("POST", "invitations/", match=match)["link"]


def test_every_page_is_accessible_fits_a_phone_keeps_text_as_text_and_logs_no_error(site, page, season, tmp_path):
    watch_link, fan_link = fill(site, season, tmp_path)
    page.context.add_cookies([{"name": "sadc_session", "value": site.session.cookies["sadc_session"], "url": site.url}])
    faults, waiting, seen = [], [f"{site.url}/teams/{TEAM}/"], set()
    page.on("console", lambda message: message.type == "error" and faults.append(f"{page.url} {message.text}"))
    while waiting:
        route = resolve(urlsplit(url := waiting.pop(0)).path).view_name
        if route not in seen:
            seen.add(route)
            if site.session.head(url).headers["Content-Type"].startswith("text/html") and route != "home":
                page.goto(url)
                if route == "api:docs":
                    page.locator(".opblock-tag").first.click()
                    page.locator(".opblock-summary-control").first.click()
                    page.get_by_role("button", name="Try it out").click()
                faults += faults_of(page)
                waiting += page.eval_on_selector_all("a[href]", LINKS)

    page.context.clear_cookies()
    for url in (site.url, f"{site.url}/accounts/password/reset/", watch_link, fan_link):
        page.goto(url)
        faults += faults_of(page)
    page.get_by_label("Your name").fill(HOSTILE)
    page.get_by_role("button", name="Start annotating").click()
    page.wait_for_url("**/stretches/**")
    assert faults + faults_of(page) == []
    assert EXPECTED - seen == set()
