"""Limits that both the platform and `sadc detect`, which loads no Django, take from the environment."""

import math
import os
from ipaddress import IPv4Network, IPv6Network, ip_network

from sadc_platform.engine.errors import BadInputError

# S3 takes 10,000 parts, and an upload's are of 8 MiB.
_LARGEST_BUCKET_FILE_GB = 83


def max_match_seconds() -> float:
    return 3600 * _positive_number("SADC_MAX_MATCH_HOURS", 6)


def max_file_bytes(*, in_a_bucket: bool) -> int:
    size = round(1e9 * _positive_number("SADC_MAX_FILE_GB", 50))
    if in_a_bucket and size > _LARGEST_BUCKET_FILE_GB * 1e9:
        raise BadInputError(f"With SADC_S3_URL, SADC_MAX_FILE_GB can be {_LARGEST_BUCKET_FILE_GB} at most.")
    return size


def max_decoding_bytes() -> int:
    return round(1e9 * _positive_number("SADC_MAX_DECODING_GB", 4))


def team_quota_bytes() -> int | None:
    return round(1e9 * _positive_number("SADC_TEAM_QUOTA_GB", 500)) if os.environ.get("SADC_TEAM_QUOTA_GB") else None


def web_processes() -> int:
    return math.ceil(_positive_number("SADC_WEB_PROCESSES", min(max(os.cpu_count() or 1, 2), 4)))


def log_level() -> str:
    if (level := (os.environ.get("SADC_LOG_LEVEL") or "warning").upper()) not in ("INFO", "WARNING", "ERROR"):
        raise BadInputError(f"SADC_LOG_LEVEL must be info, warning or error, and is {level.lower()!r}.")
    return level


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
