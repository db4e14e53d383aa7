import json

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label
from sadc_platform.engine.formats.registry import write_labels

GOALS = [Label("Goal", 100, 100), Label("Goal", 3000, 3020, time=3010.5)]


def positions(labels, **options):
    written = json.loads(write_labels(labels, "soccernet", **options))
    return [(entry["gameTime"], entry["position"]) for entry in written["annotations"]]


def test_kick_offs_split_the_halves():
    assert positions(GOALS, kick_offs=(60, 2910)) == [("1 - 00:40", "40000"), ("2 - 01:40", "100500")]
    assert positions(GOALS) == [("1 - 01:40", "100000"), ("1 - 50:10", "3010500")]
    assert positions([Label("Goal", 5, 5, period=2)], kick_offs=(60, 2910)) == [("2 - 00:05", "5000")]


def test_what_has_no_place_among_the_kick_offs_is_refused():
    with pytest.raises(BadInputError, match="1:40 is before half 1 kicks off at 2:00"):
        positions(GOALS, kick_offs=(120, 2910))
    with pytest.raises(BadInputError, match="period 3"):
        write_labels([Label("Goal", 5, 5, period=3)], "csv")


def test_the_position_gives_the_time_and_the_clock_stands_in_for_it(read):
    goal = {"gameTime": "2 - 01:16", "label": "Goal", "team": "away"}
    found = read({"annotations": [goal | {"position": "76376"}, goal, goal | {"position": "soon"}, {"label": "Goal"}]})
    assert found.labels == tuple(Label("Goal", time, time, time=time, period=2, side="away") for time in (76.376, 76))
    assert [row.place for row in found.bad_rows] == ["annotation 3", "annotation 4"]
