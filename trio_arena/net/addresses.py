"""Telling addresses apart, and listening and dialling with failures that a person can act on."""

import errno
import ipaddress
import os
import socket
from collections.abc import Iterable
from functools import lru_cache

import trio

from trio_arena.net.tasks import leaves
from trio_arena.text import printable

LOOPBACK = "127.0.0.1"

_DIAL_SECONDS = 10
# One household or school is given a whole IPv6 network of this many bits.
_IPV6_NETWORK = 64
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}


class NetError(OSError):
    """A connection could not be made or kept. The message is one line for the user."""


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def reachable(host: str) -> str:
    """The name by which this machine reaches a server that is bound to `host`."""
    return {"0.0.0.0": LOOPBACK, "": LOOPBACK, "::": "::1"}.get(host, host)


def parse_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """`host` as an IP address, or None if it is a name."""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(ip, "ipv4_mapped", None) or ip


def is_loopback(host: str) -> bool:
    ip = parse_ip(host)
    return host == "localhost" if ip is None else ip.is_loopback


@lru_cache(maxsize=1024)
def address_key(host: str) -> str | None:
    """What limits per address count a client at `host` under. None is exempt: this machine."""
    ip = parse_ip(host)
    if ip is None or ip.is_loopback:
        return None
    if ip.version == 4:
        return str(ip)
    return str(ipaddress.IPv6Network((int(ip), _IPV6_NETWORK), strict=False))


def client_host(peer: str, headers: Iterable[tuple[bytes, bytes]]) -> str:
    """Where an HTTP request comes from. Only a proxy on this machine may speak for its client."""
    forwarded = b",".join(value for name, value in headers if name == b"x-forwarded-for")
    # A proxy appends the address that it saw. Whatever stands before that, the client wrote.
    last = forwarded.rpartition(b",")[2].strip().decode("latin-1")
    return last if last and address_key(peer) is None and parse_ip(last) else peer


def port_of(listeners: list[trio.SocketListener]) -> int:
    port: int = listeners[0].socket.getsockname()[1]
    return port


def _cause(error: BaseException) -> str:
    error = leaves(error.__cause__ or error)[0]
    if isinstance(error, OSError) and error.errno and not isinstance(error, socket.gaierror):
        return os.strerror(error.errno).lower()
    return "unknown host"


async def listen(
    host: str, port: int, *, port_flag: str = "--port", host_flag: str = "--host"
) -> list[trio.SocketListener]:
    """Bind `host` and `port`, or raise a `NetError` that names the flag to change."""
    try:
        listeners = await trio.open_tcp_listeners(port, host=host or None)
        if port == 0 and len(listeners) > 1:
            # Each of the host's addresses got a free port of its own, and we announce only one.
            port = port_of(listeners)
            for listener in listeners:
                await listener.aclose()
            listeners = await trio.open_tcp_listeners(port, host=host or None)
    except (OSError, UnicodeError) as error:
        port_is_wrong = getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES)
        raise NetError(
            f"cannot listen on {printable(address(host, port))}: {_cause(error)}; "
            f"choose another with {port_flag if port_is_wrong else host_flag}"
        ) from None
    for listener in listeners:
        _keep_alive(listener.socket)
    return listeners


def _keep_alive(listening: trio.socket.SocketType) -> None:
    """Accepted sockets inherit this, so a peer that vanishes is noticed where no clock runs."""
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        if hasattr(socket, name):
            listening.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


async def dial(host: str, port: int) -> trio.SocketStream:
    """Connect over TCP, or raise `NetError`."""
    cause = "no answer"
    with trio.move_on_after(_DIAL_SECONDS):
        try:
            return await trio.open_tcp_stream(host, port)
        except (OSError, UnicodeError) as error:
            cause = _cause(error)
    raise NetError(f"cannot connect to {printable(address(host, port))}: {cause}")
