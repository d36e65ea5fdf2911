"""`Client`: one player's connection to a relay, under trio."""

import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from types import TracebackType
from typing import Self

import trio

from trio_arena.net.addresses import LOOPBACK, NetError, dial
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import wrap_stream
from trio_arena.tournament import wire
from trio_arena.tournament.framing import Dotted

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 30.0

_RETRY_SECONDS = 0.25
# A connection that brought no file and broke sooner than this does not count as having got back.
_SETTLED_SECONDS = 2.0
_FILES_READ_AHEAD = 256


class Client:
    """Joins the tournament at `address` and `port` for the length of an `async with` block.

    Entering raises `OSError` if no server answers. `async for` gives each file up to and
    including the end file. When the connection breaks, the client tries to come back for
    `reconnect_seconds`, and the server then repeats the present tournament file and the last game
    file. With a `secret`, nobody else can come back under this name.
    """

    def __init__(
        self,
        port: int,
        name: str,
        address: str = LOOPBACK,
        *,
        secret: str | None = None,
        reconnect_seconds: float = RECONNECT_SECONDS,
    ) -> None:
        #: The name to play under. It changes if the server says that it was taken.
        self.name = wire.check_player_name(name)
        self._server = (address, port)
        self._secret = secret
        self._reconnect_seconds = reconnect_seconds
        self._connection: Connection | None = None
        self._hung_up = trio.Event()
        self._arrivals, self._files = trio.open_memory_channel[wire.File](_FILES_READ_AHEAD)
        self._last_file: wire.File | None = None
        self._block = self._joined()
        self._entered = False

    async def __aenter__(self) -> Self:
        if self._entered:
            raise RuntimeError("a client joins only once; make a new one")
        self._entered = True
        await self._block.__aenter__()
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool | None:
        return await self._block.__aexit__(kind, error, traceback)

    async def send(self, file: wire.GameFile | str | bytes) -> None:
        """Send a game file, or the whole text of one. It is lost if the connection is down."""
        self._check_entered()
        await trio.lowlevel.checkpoint()
        if self._connection is not None:
            self._connection.send(file.encode() if isinstance(file, str) else bytes(file))

    async def receive(self) -> wire.File:
        """Return the next file. Cancelling it loses nothing.

        Raises `EOFError` after the end file, and `ConnectionError` if the server has turned us
        away or cannot be reached any more.
        """
        self._check_entered()
        with suppress(trio.EndOfChannel):
            return await self._files.receive()
        if isinstance(self._last_file, wire.EndFile):
            raise EOFError("the tournament is over")
        if isinstance(self._last_file, wire.ErrorFile) and _is_final(self._last_file):
            raise ConnectionError(self._last_file.message)
        raise ConnectionError("the connection was lost before the tournament's end")

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> wire.File:
        try:
            return await self.receive()
        except EOFError:
            raise StopAsyncIteration from None

    def _check_entered(self) -> None:
        if not self._entered:
            raise RuntimeError("a client works only inside `async with`")

    @asynccontextmanager
    async def _joined(self) -> AsyncIterator[None]:
        async with background() as nursery:
            await nursery.start(self._stay)
            yield
            if self._connection is not None:
                self._connection.close()
                await self._hung_up.wait()  # until what we sent has left

    async def _stay(self, task_status: trio.TaskStatus[None]) -> None:
        """Read files, over as many connections as it takes."""
        stream: trio.abc.Stream | None = await dial(*self._server)
        give_up_at = math.inf
        while stream is not None:
            began, heard = trio.current_time(), self._last_file
            if await self._converse(stream, task_status):
                break
            task_status = trio.TASK_STATUS_IGNORED
            now = trio.current_time()
            settled = now - began > _SETTLED_SECONDS or heard is not self._last_file
            if self._reconnect_seconds and (settled or give_up_at == math.inf):
                give_up_at = now + self._reconnect_seconds
                logger.info("the connection is lost; trying for %g s", self._reconnect_seconds)
            stream = await self._redial(give_up_at) if self._reconnect_seconds else None
        self._arrivals.close()

    async def _redial(self, give_up_at: float) -> trio.abc.Stream | None:
        with trio.move_on_at(give_up_at):
            while True:
                await trio.sleep(_RETRY_SECONDS)
                with suppress(NetError):
                    return await dial(*self._server)
        return None

    async def _converse(self, stream: trio.abc.Stream, task_status: trio.TaskStatus[None]) -> bool:
        """Read one connection to its end, and return whether that end was meant."""
        over = False
        async with wrap_stream(stream, Lines) as connection:
            connection.send(bytes(wire.Hello(self.name, self._secret)))
            connection.reframe(Dotted(connection.limits.message_bytes))
            self._connection, self._hung_up = connection, trio.Event()
            task_status.started()
            try:
                with connection.scope:
                    async for data in connection:
                        if over := await self._take(data):
                            break
            finally:
                self._connection = None
        self._hung_up.set()
        return over or connection.ending is Ending.DONE

    async def _take(self, data: bytes) -> bool:
        """Hand a file over, and return whether it is the server's last."""
        try:
            file = self._last_file = wire.parse_file(data)
        except wire.BadFile as error:
            logger.warning("a file from the server is left out: %s", error)
            return False
        if isinstance(file, wire.ErrorFile) and file.code == wire.DUPLICATE_NAME:
            self.name = file.message.rpartition(" ")[2]
        await self._arrivals.send(file)
        return _is_final(file)


def _is_final(file: wire.File) -> bool:
    refused = isinstance(file, wire.ErrorFile) and file.code in wire.FINAL_CODES
    return refused or isinstance(file, wire.EndFile)
