"""Finding a port that will still be free when a slow program gets round to listening on it."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from trio_arena.net.addresses import LOOPBACK, NetError

# Below the ranges from which systems give ports to outgoing connections and to port 0.
_PORTS = range(20_000, 30_000)
_TRIES = 200


@contextmanager
def claim_port() -> Iterator[int]:
    """Give a free TCP port, which no other checker on this machine takes during the block.

    The claim is a UDP socket of the same number, since holding the TCP port would lock the
    program out.
    """
    for _ in range(_TRIES):
        port = secrets.choice(_PORTS)
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind((LOOPBACK, port))
                with socket.socket() as probe:
                    probe.bind((LOOPBACK, port))
            except OSError:
                continue
            yield port
            return
    raise NetError(f"found no free port from {_PORTS[0]} to {_PORTS[-1]}")
