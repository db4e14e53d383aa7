"""Times as people type them."""

import re
import unicodedata
from itertools import pairwise

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import quote

# Longer than any recording, and short enough to catch dates and most times given in milliseconds.
LATEST_SECONDS = 100 * 3600

_LONGEST_TIME = 64
_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_SECONDS = re.compile(rf"\+?{_NUMBER}(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2})([ ',.])(\d{3})(?!\2)([.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_WITH_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?(?:h|hrs?|hours?) ?)?"
    rf"(?:({_NUMBER}) ?(?:m|mins?\.?|minutes?|') ?)?"
    rf"""(?:({_NUMBER}) ?(?:s|secs?\.?|seconds?|"|'')?)?"""
)
_PLAIN_MARKS = str.maketrans("\u2019\u2032\u201d\u2212", "''\"-")


def parse_time(text: str) -> float:
    """Read seconds (452, 452.5, 452,5), a clock (7:32, 1:07:32.5) or units (7m32s, 7'32")."""
    if len(text) <= _LONGEST_TIME and text.replace(".", "", 1).isdecimal():
        return check_time(float(text), text)
    if not (text := text.strip()):
        raise BadInputError("A time is missing.")
    # Normalising a long run of accents takes quadratic time.
    typed = " ".join(unicodedata.normalize("NFKC", text[:_LONGEST_TIME]).translate(_PLAIN_MARKS).lower().split())
    seconds = _count_seconds(typed.removeprefix("-")) if len(text) <= _LONGEST_TIME else None
    if seconds is None:
        raise BadInputError(f"{quote(text)} is not a time. Write seconds, m:ss or h:mm:ss.")
    return check_time(-seconds if typed.startswith("-") else seconds, text)


def is_time(text: str) -> bool:
    try:
        parse_time(text)
    except BadInputError:
        return False
    return True


def check_time(seconds: float, written: object) -> float:
    if seconds < 0:
        raise BadInputError(f"The time {quote(written)} is negative.")
    if not seconds <= LATEST_SECONDS:
        raise BadInputError(f"{quote(written)} is not a time within {LATEST_SECONDS // 3600} hours.")
    return abs(float(seconds))


def parse_kick_offs(text: str) -> tuple[float, ...]:
    """Read a list such as "0:00, 48:30". With semicolons between the times, a comma is a decimal mark."""
    separator = ";" if ";" in text else r",|\s(?=\d+:)"
    kick_offs = tuple(parse_time(part) for part in re.split(separator, text) if part.strip())
    if any(later <= earlier for earlier, later in pairwise(kick_offs)):
        raise BadInputError(f"Each kick-off must be later than the one before, unlike in {quote(text)}.")
    return kick_offs


def _count_seconds(typed: str) -> float | None:
    if _SECONDS.fullmatch(typed):
        return _to_number(typed)
    if grouped := _GROUPED.fullmatch(typed):
        return _to_number(grouped[1] + grouped[3] + (grouped[4] or ""))
    if typed and (parts := _CLOCK.fullmatch(typed) or _WITH_UNITS.fullmatch(typed)):
        hours, minutes, seconds = map(_to_number, parts.groups("0"))
        # In "1h30" the bare number could be minutes or seconds.
        if parts[1] and not parts[2] and typed[-1].isdecimal():
            return None
        return round(hours * 3600 + minutes * 60 + seconds, 9)
    return None


def _to_number(digits: str) -> float:
    return float(digits.replace(",", "."))
