"""POST to an address that a user typed, without letting it reach into the server's own network."""

import http.client
import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from django.conf import settings

TIME_LIMIT_SECONDS = 15

_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE = "It leads to a private or local address, which this server allows only if SADC_WEBHOOK_NETWORKS lists it."


class NotSentError(Exception):
    """The message names the cause, for the delivery log."""


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address inside, and that is where they lead.
        inside = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        address = inside or address
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    is_public = address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
    return is_public or any(address in network for network in settings.WEBHOOK_NETWORKS)


def check_url(url: str) -> SplitResult:
    """Refuse what is plainly wrong. A name is looked up only when something is sent, because it may change by then."""
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isascii() or not url.isprintable() or " " in url:
        raise NotSentError("Give an address such as https://example.org/sadc, in ASCII and with no spaces.")
    if parts.username is not None:
        raise NotSentError("Leave the name and password out of the address. Check the signature instead.")
    with suppress(ValueError):
        if not is_allowed(ip_address("127.0.0.1" if parts.hostname == "localhost" else parts.hostname or "")):
            raise NotSentError(_PRIVATE)
    return parts


def resolve(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def post(url: str, body: bytes, headers: Mapping[str, str]) -> int:
    """Return the reply's status. The name is looked up once, no redirect is followed, and the reply is not read."""
    parts = check_url(url)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    try:
        addresses = resolve(host, port)
        if not all(is_allowed(ip_address(each)) for each in addresses):
            raise NotSentError(_PRIVATE)
        with _connect(addresses, port) as plain, plain.dup() as handle:
            # A timeout counts from the last byte, so a receiver that drips could otherwise hold the sender for ever.
            cut_off = threading.Timer(TIME_LIMIT_SECONDS, _shut, [handle])
            cut_off.start()
            try:
                with closing(http.client.HTTPConnection(host, port)) as connection:
                    is_secure = parts.scheme == "https"
                    connection.sock = (
                        ssl.create_default_context().wrap_socket(plain, server_hostname=host) if is_secure else plain
                    )
                    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
                    connection.request("POST", target, body, {"Host": parts.netloc, "User-Agent": "SADC", **headers})
                    return connection.getresponse().status
            finally:
                cut_off.cancel()
    except http.client.HTTPException as error:
        raise NotSentError(f"The receiver gave no HTTP answer within {TIME_LIMIT_SECONDS} s.") from error
    except (OSError, ValueError) as error:
        raise NotSentError(f"The receiver could not be reached: {getattr(error, 'strerror', None) or error}") from error


def _connect(addresses: list[str], port: int) -> socket.socket:
    for address in addresses[:-1][:2]:
        with suppress(OSError):
            return socket.create_connection((address, port), TIME_LIMIT_SECONDS)
    return socket.create_connection((addresses[-1], port), TIME_LIMIT_SECONDS)


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
