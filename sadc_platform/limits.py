"""Limits that both the platform and `sadc detect`, which loads no Django, take from the environment."""

import math
import os

from sadc_platform.engine.errors import BadInputError


def max_match_seconds() -> float:
    return 3600 * _positive_number("SADC_MAX_MATCH_HOURS", 6)


def max_file_bytes() -> int:
    return round(1e9 * _positive_number("SADC_MAX_FILE_GB", 50))


def _positive_number(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise BadInputError(f"{name} must be a number above 0, such as {default}, and is {text!r}.")
    return number
