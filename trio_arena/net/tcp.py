"""Messages over a plain byte stream, cut by a framer."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

import trio

from trio_arena.net.addresses import address_key, dial
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.framing import Framer, TooLong
from trio_arena.net.limits import CLIENT_LIMITS, Limits
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Attend, Transport
from trio_arena.net.tasks import background

FramerFactory = Callable[[int], Framer]

_NEWLINE_SECONDS = 0.1


class StreamConnection(Connection):
    __slots__ = ("framer", "stream")

    def __init__(self, stream: DirectStream, framer: Framer, limits: Limits) -> None:
        super().__init__(stream.peer, limits)
        self.address_key = address_key(stream.host)
        self.stream = stream
        self.framer = framer

    def reframe(self, framer: Framer) -> None:
        """Go on with another framing, which takes over the input that is not yet read."""
        framer.feed(bytes(self.framer.buffer))
        self.framer = framer

    async def newline_follows(self) -> bool:
        """Whether a newline comes within 100 ms of the message just received.

        That is how old clients, which take each read for one message, are told from the rest.
        """
        with trio.move_on_after(_NEWLINE_SECONDS):
            while b"\n" not in self.framer.buffer and len(self.framer.buffer) <= self.framer.limit:
                if not (data := await self.stream.read()):
                    break
                self.framer.feed(data)
        return b"\n" in self.framer.buffer

    def _write(self, messages: Sequence[bytes]) -> None:
        if not self.stream.write(b"".join(map(self.framer.frame, messages))):
            self.close(Ending.BACKLOG)

    async def _read(self) -> bytes:
        framer, stream = self.framer, self.stream
        if framer.buffer:  # or a client that sends many messages at once would hold up the rest
            await trio.lowlevel.checkpoint()
        try:
            while not framer.buffer or (message := framer.next_message()) is None:
                data = b""
                if (patience := framer.patience()) == math.inf:
                    data = await stream.read()
                else:
                    with trio.move_on_after(patience):
                        data = await stream.read()
                if data:
                    framer.feed(data)
                elif (message := framer.flush()) is not None:
                    break
                elif stream.at_end:
                    raise Closed
        except TooLong:
            self.close(Ending.TOO_LONG)
            raise Closed from None
        return message


def over_tcp(framer: FramerFactory) -> Transport:
    """The transport for a server whose messages `framer` cuts."""

    def transport(stream: DirectStream, limits: Limits, attend: Attend) -> Awaitable[None]:
        return attend(StreamConnection(stream, framer(limits.message_bytes), limits))

    return transport


@asynccontextmanager
async def open_direct(stream: trio.abc.Stream, limits: Limits) -> AsyncIterator[DirectStream]:
    """Own `stream` for a client. Leaving the block sends what is queued, and closes it."""
    async with background() as nursery:
        direct = DirectStream(stream, nursery, limits.backlog_bytes)
        try:
            yield direct
        finally:
            await direct.aclose(limits.flush_seconds)


@asynccontextmanager
async def wrap_stream(
    stream: trio.abc.Stream, framer: FramerFactory, limits: Limits = CLIENT_LIMITS
) -> AsyncIterator[StreamConnection]:
    """A client's connection over `stream`, which is closed when the block ends."""
    async with open_direct(stream, limits) as direct:
        yield StreamConnection(direct, framer(limits.message_bytes), limits)


@asynccontextmanager
async def open_tcp(
    host: str, port: int, framer: FramerFactory, limits: Limits = CLIENT_LIMITS
) -> AsyncIterator[StreamConnection]:
    """Connect to a server for the length of the block. Raises `NetError` if that fails."""
    async with wrap_stream(await dial(host, port), framer, limits) as connection:
        yield connection
