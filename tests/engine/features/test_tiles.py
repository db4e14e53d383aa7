import numpy as np
import pytest

from sadc_platform.engine.features.frames import FRAME, FRAME_RATE
from sadc_platform.engine.features.tiles import TILE_COLUMNS, tile
from sadc_platform.engine.generated.script import GOAL
from tests.support.recordings import features_in


@pytest.mark.parametrize("level", [0, 2, 5])
def test_a_goal_stands_out_at_every_zoom(match_video, script, level):
    frames = features_in(match_video).frames

    def column_at(seconds):
        index, column = divmod(int(seconds * FRAME_RATE) >> level, TILE_COLUMNS)
        return tile(frames, level, index)[column].astype(int)

    goal = script.times(GOAL)[0]
    during, before = column_at(goal + 3), column_at(goal - 4)
    assert during[0] > 2 * before[0]
    assert during[1:].mean() > before[1:].mean() + 60


def test_silence_and_places_past_the_end_are_blank():
    silence = np.zeros(300, FRAME)
    assert not tile(silence, 0, 1).any()
    assert [len(tile(silence, 0, index)) for index in (0, 1, 2, 10**30)] == [256, 44, 0, 0]
