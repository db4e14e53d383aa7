"""The socket that `sadc serve` listens on, and the address at which people reach it."""

import ipaddress
import os
import socket

import psutil

from sadc_platform.engine.errors import BadInputError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise BadInputError(f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port.") from error


def describe_to_settings(listener: socket.socket) -> None:
    """Fill in the environment that the settings read, unless the operator has named a public address."""
    if os.environ.get("SADC_PUBLIC_URL"):
        return
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if not address.is_loopback:
        # A club's network knows this machine by names that cannot be listed. Links never rely on the Host header.
        os.environ.setdefault("SADC_ALLOWED_HOSTS", "*")
    if address.is_unspecified:
        host = _network_address()
    os.environ["SADC_PUBLIC_URL"] = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_address() -> str:
    states = psutil.net_if_stats()
    addresses = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
    ]
    usable = [str(address) for address in addresses if not address.is_loopback and not address.is_link_local]
    # Home and club routers hand out 192.168 addresses; VPNs and container bridges mostly use the other ranges.
    return max(usable, key=lambda address: address.startswith("192.168."), default="127.0.0.1")
