"""Making the one connection, as its server or its client."""

from collections.abc import Sequence

import trio

from trio_arena.net.addresses import NetError, address, dial
from trio_arena.net.tasks import background
from trio_arena.p2p.turns import CommunicationError
from trio_arena.text import printable

_DIAL_SECONDS = 5
_REDIAL_SECONDS = 0.1


async def accept_one(listeners: Sequence[trio.SocketListener]) -> trio.SocketStream:
    """Wait without limit for the first connection, and close the listeners."""
    accepted: list[trio.SocketStream] = []

    async def accept(listener: trio.SocketListener) -> None:
        async with listener:
            accepted.append(await listener.accept())
            nursery.cancel_scope.cancel()

    async with background() as nursery:
        for listener in listeners:
            nursery.start_soon(accept, listener)
        await trio.sleep_forever()
    for latecomer in accepted[1:]:
        await trio.aclose_forcefully(latecomer)
    return accepted[0]


async def keep_dialling(host: str, port: int) -> trio.SocketStream:
    """Connect to a server that may still be starting, or raise `CommunicationError`."""
    cause = f"no answer from {printable(address(host, port))}"
    with trio.move_on_after(_DIAL_SECONDS):
        while True:
            try:
                return await dial(host, port)
            except NetError as error:
                cause = str(error)
            await trio.sleep(_REDIAL_SECONDS)
    raise CommunicationError(f"gave up after {_DIAL_SECONDS} s: {cause}")
