"""What the environment says about who can reach the site, and by what way."""

import os
import re

from sadc_platform.engine.errors import BadInputError


def proxy_count() -> int:
    text = os.environ.get("SADC_PROXIES", "").strip() or "0"
    if not re.fullmatch("[0-9]", text):
        raise BadInputError(f"SADC_PROXIES must be the number of proxies in front, from 0 to 9, and is {text!r}.")
    return int(text)


def is_sign_up_open() -> bool:
    text = os.environ.get("SADC_SIGN_UP", "").strip().lower() or "invitation"
    if text not in ("invitation", "open"):
        raise BadInputError(f"SADC_SIGN_UP must be invitation or open, and is {text!r}.")
    return text == "open"


def metrics_token() -> str:
    return os.environ.get("SADC_METRICS_TOKEN", "").strip()
