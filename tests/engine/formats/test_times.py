import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.times import parse_kick_offs, parse_time


@pytest.mark.parametrize(
    ("seconds", "spellings"),
    [
        (452, ["452", " 452.0 ", "7:32", "07:32", "0:07:32", "452 s", "7m32s", "7 min 32 sec", "7'32\"", "4.52E+02"]),
        (452.5, ["452,5", "7:32.5", "7:32,500"]),
        (6165, ["1:42:45", "102:45", "6 165", "6\u00a0165", "6,165.0", "6.165,0", "1h 42m 45s"]),
        (2700, ["45'", "45 min", "0.75h"]),
    ],
)
def test_times_as_people_type_them(seconds, spellings):
    assert {text: parse_time(text) for text in spellings} == dict.fromkeys(spellings, seconds)


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "-3", "-", "7:61", "1:75:00", "45+2", "1h30", "1:02:03:04"])
def test_what_is_no_time_is_named(text):
    with pytest.raises(BadInputError) as refusal:
        parse_time(text)
    assert repr(text) in str(refusal.value)


def test_kick_offs():
    assert {parse_kick_offs(text) for text in ("0:00, 48:30", "0,2910", "0:00 48:30", "0; 2910,0")} == {(0, 2910)}
    assert parse_kick_offs(" ") == ()
    with pytest.raises(BadInputError, match="later than"):
        parse_kick_offs("48:30, 0:00")
