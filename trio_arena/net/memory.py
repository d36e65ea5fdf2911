"""A listener in memory, so that a real server can run in virtual time or serve its own process."""

import math
from collections.abc import Callable

import trio
import trio.testing

StreamPair = Callable[[], tuple[trio.abc.Stream, trio.abc.Stream]]


class MemoryListener(trio.abc.Listener[trio.abc.Stream]):
    def __init__(self) -> None:
        self._sender, self._arrivals = trio.open_memory_channel[trio.abc.Stream](math.inf)

    def connect(self, pair: StreamPair = trio.testing.memory_stream_pair) -> trio.abc.Stream:
        """Return a client's end of a new connection.

        Memory streams buffer without limit. For a slow reader, pass `lockstep_stream_pair`.
        """
        client, server = pair()
        self._sender.send_nowait(server)
        return client

    async def accept(self) -> trio.abc.Stream:
        return await self._arrivals.receive()

    async def aclose(self) -> None:
        await self._arrivals.aclose()
