import pytest

from sadc_platform.engine.clock import check_periods, match_clock
from sadc_platform.engine.errors import BadInputError

PERIODS = [(300, 3150), (4000, 7000), (7300, 8300), (8300, 9300), (9500, 9900)]


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        *[(299, None), (300, "1'"), (2999, "45'"), (3000, "45+1'"), (3090, "45+2'"), (3500, None)],
        *[(4000, "46'"), (5290, "67'"), (6900, "90+4'"), (7300, "91'"), (8210, "105+1'"), (8300, "106'")],
        *[(9270, "120+2'"), (9600, "Pens"), (9901, None)],
    ],
)
def test_times_read_as_a_commentator_gives_them(seconds, text):
    assert match_clock(PERIODS, seconds) == text


def test_youth_halves_are_shorter():
    periods = [(0, 1900), (2400, 4300)]
    assert [match_clock(periods, at, half_minutes=30) for at in (1850, 2400)] == ["30+1'", "31'"]


def test_a_lone_period_is_a_half_only_if_it_is_as_short_as_one():
    assert [match_clock([(0, end)], 2790) for end in (2850, 6000)] == ["45+2'", "47'"]


@pytest.mark.parametrize(
    ("periods", "cause"),
    [([], "from 1 to 5"), ([(9, 9)], "end after"), ([(0, 101)], "1:40"), ([(0, 50), (40, 90)], "before period 1 ends")],
)
def test_impossible_periods_are_refused(periods, cause):
    check_periods(PERIODS, 9900)
    with pytest.raises(BadInputError, match=cause):
        check_periods(periods, 100)
