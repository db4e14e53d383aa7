from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.matches.event_types import event_types
from tests.support.annotating import agreed_events, mark, send

TYPES = "/teams/first-team/event-types/"
WICKET = {
    "name": "Wicket",
    "colour": "#123456",
    "key": "W",
    "lead_seconds": 6,
    "lag_seconds": 20,
    "is_key_moment": "on",
}
HOSTILE = "</script><img src=x onerror=alert(1)>"


def annotate(client, match, *marks):
    send(client, f"{match.get_absolute_url()}annotate/work", marks=list(marks))


def test_a_team_starts_with_the_defaults_and_can_add_its_own(admin, team, match):
    admin.post(TYPES, WICKET)
    assert [(each.name, each.key) for each in event_types(team)] == [
        *zip(
            ["Goal", "Goal attempt", "Penalty", "Free kick", "Corner", "Yellow card", "Red card"],
            "gapfcyr",
            strict=True,
        ),
        ("Wicket", "w"),
    ]
    assert "<span>Wicket</span>" in admin.get(f"{match.get_absolute_url()}annotate/").text


def test_a_clashing_name_or_key_is_refused_with_the_cause(admin, team):
    for change, cause in (
        ({"name": "free-KICK"}, "taken"),
        ({"name": "No event"}, "taken"),
        ({"key": "G"}, "Goal has this key"),
    ):
        assert cause in admin.post(TYPES, WICKET | change).text
    assert "colour like" in admin.post(f"/event-types/{event_types(team)[0].id}/", WICKET | {"colour": "red"}).text
    assert len(event_types(team)) == 7


def test_retiring_a_type_hides_its_button_and_keeps_its_marks(admin, match):
    made = mark(match, "Goal", 9)
    annotate(admin, match, made)
    admin.post(f"/event-types/{made['type']}/", WICKET | {"name": "Goal", "is_retired": "on"})
    annotate(admin, match, mark(match, "Corner", 15))
    assert f'data-type="{made["type"]}"' not in admin.get(f"{match.get_absolute_url()}annotate/").text
    assert agreed_events(match) == [("Goal", 9), ("Corner", 15)]


def test_events_are_found_across_matches_by_their_details_and_season(admin, match, open_match):
    admin.post(f"{match.get_absolute_url()}edit/", {"season": "2025/26"})
    annotate(admin, match, mark(match, "Goal", 9, player="Number 9 ÉLITE", side="Away", tags=["far post"]))
    annotate(
        admin,
        open_match,
        mark(match, "Goal", 43, side="Home", note="Number 9 (far) assists"),
        mark(match, "Corner", 80),
    )

    def times(**query):
        return sorted(event.time for event, _ in admin.get("/teams/first-team/events/", query).context["rows"])

    assert times() == [9, 43, 80]
    assert times(event_type=mark(match, "Goal", 0)["type"]) == times(words="number 9") == [9, 43]
    assert times(player="9 élite") == times(tag="FAR POST") == times(season="2025/26") == times(side="away") == [9]
    assert times(tag="far") == times(player="(far") == times(event_type="nonsense") == []


def test_the_search_makes_the_same_queries_for_one_event_and_for_three(admin, match, open_match):
    def queries():
        admin.get("/teams/first-team/events/")
        with CaptureQueriesContext(connection) as captured:
            admin.get("/teams/first-team/events/")
        return len(captured)

    annotate(admin, match, mark(match, "Goal", 9))
    for_one = queries()
    annotate(admin, open_match, mark(match, "Goal", 43), mark(match, "Corner", 80))
    assert queries() == for_one


def test_hostile_names_stay_text_on_every_page(admin, match, team):
    admin.post(TYPES, WICKET | {"name": HOSTILE})
    admin.post("/account/", {"name": HOSTILE})
    made = mark(match, HOSTILE, 9, player=HOSTILE, tags=[HOSTILE], note=HOSTILE)
    annotate(admin, match, made)
    report = send(admin, f"{match.get_absolute_url()}adjudicate/decide", **made, action="accept").json()["report"]
    urls = [match.get_absolute_url() + page for page in ("", "annotate/", "review/", "adjudicate/", "fans/")]
    urls += [team.get_absolute_url() + page for page in ("events/", "event-types/", "members/")]
    for page in (report, *(admin.get(url).text for url in urls)):
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page
