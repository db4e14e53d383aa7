"""Which database, queue and object store the environment names. With none named, the data folder stands in for each."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from sadc_platform.data_folder import private_file
from sadc_platform.engine.errors import BadInputError

# Each end must notice soon if the other's machine vanishes. PostgreSQL would keep a lost one's locks for two hours.
_SESSION_OPTIONS = (
    "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3 -c tcp_user_timeout=30000"
)
_CONNECTION_OPTIONS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
    # On macOS, looking for Kerberos credentials crashes a forked process.
    "gssencmode": "disable",
}


def _url(name: str, schemes: tuple[str, ...], example: str) -> str:
    url = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in schemes and parts.port != 0
    except ValueError:
        is_sound = False
    if url and not is_sound:
        # The value is not repeated, because it may hold a password.
        raise BadInputError(f"{name} must look like {example}. Write / ? # or @ in a password as %2F %3F %23 or %40.")
    return url


def database(data_folder: Path) -> dict[str, Any]:
    if url := _url("DATABASE_URL", ("postgres", "postgresql"), "postgres://user:password@host/sadc"):
        named: dict[str, Any] = environ.Env.db_url_config(url)
        given = named.get("OPTIONS", {})
        options = _CONNECTION_OPTIONS | given | {"options": f"{_SESSION_OPTIONS} {given.get('options', '')}".strip()}
        return named | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": private_file(data_folder / "sadc.sqlite3"),
        "CONN_MAX_AGE": None,
        # A deferred transaction that turns to writing fails at once instead of waiting its turn.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
    }


def redis_url() -> str:
    return _url("REDIS_URL", ("redis", "rediss"), "redis://:password@host:6379/0")


def passing_cache() -> dict[str, Any]:
    """For what may be lost at any time. In the database, counting each API request would contend with writing."""
    if url := redis_url():
        options = {"socket_connect_timeout": 1, "socket_timeout": 1, "retry": None}
        return {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": url, "OPTIONS": options}
    return {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}


def bucket_url() -> str:
    url = os.environ.get("SADC_S3_URL", "").strip()
    if url and not (url.startswith("s3://") and url.removeprefix("s3://").partition("/")[0]):
        raise BadInputError(f"SADC_S3_URL must look like s3://bucket or s3://bucket/folder, and is {url!r}.")
    return url
