"""Limits that both the platform and `sadc detect`, which loads no Django, take from the environment."""

import math
import os
from ipaddress import IPv4Network, IPv6Network, ip_network

from sadc_platform.engine.errors import BadInputError


def max_match_seconds() -> float:
    return 3600 * _positive_number("SADC_MAX_MATCH_HOURS", 6)


def max_file_bytes() -> int:
    return round(1e9 * _positive_number("SADC_MAX_FILE_GB", 50))


def api_requests_per_minute() -> int:
    return math.ceil(_positive_number("SADC_API_REQUESTS_PER_MINUTE", 6000))


def webhook_networks() -> list[IPv4Network | IPv6Network]:
    text = os.environ.get("SADC_WEBHOOK_NETWORKS", "")
    try:
        return [ip_network(each, strict=False) for each in text.replace(",", " ").split()]
    except ValueError as error:
        raise BadInputError(f"SADC_WEBHOOK_NETWORKS must list networks such as 10.0.0.0/8, and is {text!r}.") from error


def _positive_number(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise BadInputError(f"{name} must be a number above 0, such as {default}, and is {text!r}.")
    return number
