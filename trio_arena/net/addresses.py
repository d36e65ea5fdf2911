"""Listening and dialling, with failures that a person can act on."""

import errno
import os
import socket

import trio

from trio_arena.net.tasks import leaves
from trio_arena.text import printable

LOOPBACK = "127.0.0.1"

_DIAL_SECONDS = 10
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}


class NetError(OSError):
    """A connection could not be made or kept. The message is one line for the user."""


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def reachable(host: str) -> str:
    """The name by which this machine reaches a server that is bound to `host`."""
    return {"0.0.0.0": LOOPBACK, "": LOOPBACK, "::": "::1"}.get(host, host)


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
