"""Finding a port that will still be free when a slow program gets round to listening on it."""

import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio

from trio_arena.net.addresses import LOOPBACK, NetError

# Below the ranges from which systems give ports to outgoing connections and to port 0.
_PORTS = range(20_000, 30_000)
_TURNS = range(30_000, 32_000)
_TRIES = 200
_RETRY_SECONDS = 0.05


def is_free(port: int) -> bool:
    """Whether any program could listen there, even one that does not ask to reuse the address."""
    with socket.socket() as probe:
        return _binds(probe, port)


def _binds(sock: socket.socket, port: int) -> bool:
    try:
        sock.bind((LOOPBACK, port))
    except OSError:
        return False
    return True


@contextmanager
def claim_port() -> Iterator[int]:
    """Give a free TCP port, which no other checker on this machine takes during the block.

    The claim is a UDP socket of the same number, since holding the TCP port would lock the
    program out.
    """
    for _ in range(_TRIES):
        port = secrets.choice(_PORTS)
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            if _binds(claim, port) and is_free(port):
                yield port
                return
    raise NetError(f"found no free port from {_PORTS[0]} to {_PORTS[-1]}")


@asynccontextmanager
async def take_turn_at(port: int) -> AsyncIterator[None]:
    """Wait until no other check on this machine uses a fixed port, and claim it for the block.

    The claim is a number that no service is likely to hold: the port's own, moved out of the way.
    """
    with socket.socket(type=socket.SOCK_DGRAM) as claim:
        while not _binds(claim, _TURNS[port % len(_TURNS)]):  # noqa: ASYNC110
            await trio.sleep(_RETRY_SECONDS)
        yield
