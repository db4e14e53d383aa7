from datetime import UTC, datetime
from itertools import permutations

import pytest

from sadc_platform.engine.part_order import guess_order


def at(*hours):
    return [hour and datetime(2026, 5, 2, hour, tzinfo=UTC) for hour in hours]


@pytest.mark.parametrize(
    "names",
    [
        ["GOPR0042.MP4", "GP010042.MP4", "GP020042.MP4", "GOPR0043.MP4"],
        ["GX010042.MP4", "GX020042.MP4", "GX010043.MP4", "GX020043.MP4"],
        ["DJI_0009_001.MP4", "DJI_0009_002.MP4", "DJI_0010.MP4"],
        ["DJI_20260502140000_0007_D.MP4", "DJI_20260502150100_0008_D.MP4"],
        ["00009.MTS", "00010.MTS", "00011.MTS"],
        ["match.mp4", "match (2).mp4", "Match (10).mp4"],
        ["part one.mp4", "part two.mp4", "part three.mp4"],
        ["v Rovers first half.mov", "2nd half.mp4"],
        ["warm-up.mp4", "U12_FirstHalf.mp4", "A_secondhalf.mp4", "extra time.mp4", "Penalties.mp4"],
        ["z 1st half 1.mp4", "z 1st half 2.mp4", "a 2nd half 1.mp4", "a 2nd half 2.mp4"],
        ["won 3-2 half 1.mp4", "3-2 half 2.mp4"],
        ["z_H1.mp4", "a_2H.mp4", "ET1.mp4", "ET2.mp4"],
        ["z première mi-temps.mp4", "deuxième mi-temps.mp4"],
        ["前半.mp4"],
        [],
    ],
    ids=lambda names: "".join(names[:1]),
)
def test_names_alone_give_the_order(names):
    for shuffled in permutations(names):
        assert [shuffled[position] for position in guess_order(shuffled)] == names


@pytest.mark.parametrize(
    ("names", "created", "order"),
    [
        (["phone.mov", "camera.mp4"], at(14, 15), [0, 1]),
        (["phone.mov", "camera.mp4"], at(14, None), [1, 0]),
        (["second half.mp4", "first half.mp4"], at(14, 15), [1, 0]),
        (["GX010043.MP4", "GX010042.MP4"], at(1, 15), [1, 0]),
        (["IMG_0001.MOV", "IMG_9999.MOV"], at(15, 14), [1, 0]),
        (["3f2a.mp4", "1c9e.mp4"], at(14, 15), [0, 1]),
    ],
)
def test_creation_times_settle_what_names_do_not(names, created, order):
    assert guess_order(names, created) == order
