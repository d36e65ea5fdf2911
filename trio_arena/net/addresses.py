"""Telling addresses apart, and listening and dialling with failures that a person can act on."""

import errno
import ipaddress
import os
import socket
import sys
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

import trio

from trio_arena.net.tasks import leaves
from trio_arena.text import printable

LOOPBACK = "127.0.0.1"

_DIAL_SECONDS = 10
# One household or school is given a whole IPv6 network of this many bits.
_IPV6_NETWORK = 64
# macOS calls the first of these by the second name.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}
_AIRPLAY_PORTS = (5000, 7000)
_AIRPLAY = " (on a Mac, AirPlay Receiver holds this port until you turn it off in System Settings)"
# Windows numbers its socket errors from here, and `os.strerror` knows none of them.
_WINSOCK_ERRORS = 10_000
_CAUSES = {
    errno.EADDRINUSE: "address already in use",
    errno.EADDRNOTAVAIL: "cannot assign requested address",
    errno.ECONNREFUSED: "connection refused",
    errno.ECONNRESET: "connection reset by peer",
    errno.EHOSTUNREACH: "no route to host",
    errno.ENETUNREACH: "network is unreachable",
    errno.ETIMEDOUT: "connection timed out",
}


class NetError(OSError):
    """A connection could not be made or kept. The message is one line for the user."""


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_address(text: str) -> tuple[str, int | None]:
    """The host and the port, if any, of an address in any form that we print, URLs included.

    Raises:
        ValueError: It is no address. The message is one line for the user.
    """
    text = text.strip()
    if parse_ip(text) or not any(mark in text for mark in ":/["):
        return text, None
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        host, port = url.hostname, url.port
    except ValueError:
        host = port = None
    if not host:
        raise ValueError(printable(f"{text!r} is not HOST or HOST:PORT, as in 127.0.0.1:8080"))
    if url.scheme in ("https", "wss"):
        raise ValueError(f"this client cannot speak {url.scheme}, so give the server's own port")
    return host, port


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
        if error.errno >= _WINSOCK_ERRORS:
            return _CAUSES.get(error.errno, f"Windows socket error {error.errno}")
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
        airplay = port_is_wrong and port in _AIRPLAY_PORTS and sys.platform == "darwin"
        cause = _cause(error) + (_AIRPLAY if airplay else "")
        raise NetError(
            f"cannot listen on {printable(address(host, port))}: {cause}; "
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
            # Windows refuses to connect to 0.0.0.0, which a server may well have announced.
            return await trio.open_tcp_stream(reachable(host), port)
        except (OSError, UnicodeError) as error:
            cause = _cause(error)
    raise NetError(f"cannot connect to {printable(address(host, port))}: {cause}")
