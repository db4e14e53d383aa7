from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.annotations.consensus import refresh_events
from apps.annotations.labelling import open_to_fans
from apps.annotations.leaderboard import leaderboard
from apps.annotations.models import Assignment
from apps.annotations.sharing import progress_of
from tests.support.annotating import decide, do_stretch, mark, send, state, take_stretch


def start_of(client, match):
    span = take_stretch(client, match)[1]
    return span and span[0]


def test_next_hands_out_the_neediest_stretch_and_the_same_one_until_it_is_done(fans, open_match):
    assert [start_of(fan, open_match) for fan in [*fans, fans[1]]] == [0, 180, 360, 0, 180]


def test_an_abandoned_or_skipped_stretch_returns_to_the_pool(fans, open_match):
    open_to_fans(open_match, viewers_wanted=1)
    urls = [take_stretch(fan, open_match)[0] for fan in fans[:3]]
    assert start_of(fans[3], open_match) is None
    Assignment.objects.filter(user=fans[1].user).update(active_at=timezone.now() - timedelta(minutes=6))
    assert start_of(fans[3], open_match) == 180
    assert fans[0].post(f"{urls[0]}skip/")["Location"].endswith("/annotate/")
    assert fans[2].post(f"{urls[2]}skip/", follow=True).context["span"] == (0, 180)


def test_the_work_ends_when_every_stretch_has_its_viewers(fans, open_match, admin):
    for fan in fans[:3]:
        assert sorted(do_stretch(fan, open_match)[1][0] for _ in range(3)) == [0, 180, 360]
    assert progress_of(open_match).percent == 100
    assert start_of(fans[3], open_match) is None
    assert "The whole match has been watched" in admin.get(f"{open_match.get_absolute_url()}fans/").text


def test_progress_shows_who_is_working(fans, open_match, admin):
    take_stretch(fans[2], open_match)
    assert (
        "Fan 2, 0:00 to 3:00" in admin.get(f"{open_match.get_absolute_url()}fans/", headers={"HX-Request": "true"}).text
    )


def test_a_verified_stretch_is_a_hidden_check_that_ranks_care_above_volume(fans, open_match, admin, team):
    truth = [mark(open_match, "Goal", time) for time in (403, 470, 490)]
    send(admin, f"{open_match.get_absolute_url()}annotate/work", marks=truth)
    decide(admin, open_match, "verify", state(admin, open_match)["stretches"][2])
    careful, careless = fans[:2]
    do_stretch(careful, open_match)
    url, span = take_stretch(careful, open_match)
    assert span[0] == 360
    assert "erif" not in careful.get(url).text
    do_stretch(careful, open_match, *(mark(open_match, "Goal", each["time"] + 1) for each in truth))

    do_stretch(careless, open_match)
    do_stretch(careless, open_match, *(mark(open_match, "Corner", time) for time in range(370, 530, 20)))
    do_stretch(careless, open_match)
    refresh_events(open_match)
    best, worst = leaderboard(team)
    assert (best.name, best.percent, worst.name, worst.percent) == ("Fan 0", 100, "Fan 1", 0)
    assert best.watched_seconds < worst.watched_seconds
    assert best.points > 10 * worst.points
    assert open_match.events.agreed().count() == 3


def test_a_skipped_stretch_comes_back_when_no_other_is_left(fans, match):
    open_to_fans(match, viewers_wanted=3)
    url, _ = take_stretch(fans[0], match)
    assert fans[0].post(f"{url}skip/")["Location"].endswith("/annotate/")
    assert take_stretch(fans[0], match)[0] == url


def test_the_fan_zone_gives_each_match_its_own_progress_without_queries_of_its_own(fans, open_match, match):
    def visit():
        fans[0].get("/teams/first-team/annotate/")
        with CaptureQueriesContext(connection) as queries:
            shown = fans[0].get("/teams/first-team/annotate/").context["matches"]
        return len(queries), {each: (progress.percent, progress.people_at_work) for each, progress in shown}

    do_stretch(fans[0], open_match)
    for_one, _ = visit()
    open_to_fans(match, viewers_wanted=2)
    do_stretch(fans[1], match)
    take_stretch(fans[2], match)
    assert visit() == (for_one, {open_match: (11, 0), match: (50, 1)})
