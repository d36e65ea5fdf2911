"""A client's WebSocket. This is the only module that imports trio-websocket.

The library does the handshake and reads frames. We write frames ourselves, since its sending waits.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import cast

import h11
import trio
import trio_websocket
from wsproto.utilities import ProtocolError

from trio_arena.net.addresses import NetError, address, dial
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.limits import CLIENT_LIMITS, Limits
from trio_arena.net.stream import DirectStream
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_direct
from trio_arena.net.websocket.frames import CLIENT_FRAMES, CLOSE_FRAME, client_frames, close_code

_CLIENT_QUEUE = 256


class _Tap(trio.abc.Stream):
    """The stream as the library sees it. It lets us in on what the library does behind us."""

    def __init__(self, stream: DirectStream, handshake: trio.CancelScope) -> None:
        self.stream = stream
        self.handshake = handshake
        self.last_heard = trio.current_time()
        self._close_sent = False
        self._closed = False

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        if not self.write(bytes(data)):
            raise trio.BrokenResourceError

    def write(self, frame: bytes) -> bool:
        if self._close_sent:
            return True
        self._close_sent = frame.startswith(CLOSE_FRAME)
        return self.stream.write(frame) or self._close_sent

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        data = b"" if self._closed else await self.stream.read(max_bytes or 4096)
        self.last_heard = trio.current_time()
        if not data:
            self.handshake.cancel()  # the library would wait for ever for a peer that has left
        return data

    async def aclose(self) -> None:
        self._closed = True
        self.handshake.cancel()


class ClientWebSocket(Connection):
    """Sends text frames, takes text and binary ones, and pings a server that falls silent."""

    __slots__ = ("_socket", "_tap")

    def __init__(
        self, socket: trio_websocket.WebSocketConnection, tap: _Tap, limits: Limits
    ) -> None:
        super().__init__(tap.stream.peer, limits)
        self._socket = socket
        self._tap = tap

    def finish(self, last_words: Sequence[bytes] = ()) -> None:
        super().finish(last_words)
        self._tap.write(bytes(CLIENT_FRAMES.close(close_code(self.ending))))

    def _write(self, messages: Sequence[bytes]) -> None:
        if not self._tap.write(client_frames(messages)):
            self.close(Ending.BACKLOG)

    async def _read(self) -> bytes:
        pinged_at = None
        while True:
            with trio.move_on_after(self.limits.ping_seconds):
                try:
                    message = await self._socket.get_message()
                except trio_websocket.ConnectionClosed:
                    raise Closed from None
                data = message.encode() if isinstance(message, str) else message
                if len(data) <= self.limits.message_bytes:  # the library counts characters
                    return data
                self.close(Ending.TOO_LONG)
                raise Closed
            if pinged_at is not None and self._tap.last_heard < pinged_at:
                self.close(Ending.GONE)
                raise Closed
            pinged_at = trio.current_time()
            self._tap.write(bytes(CLIENT_FRAMES.ping()))


@asynccontextmanager
async def wrap_websocket(
    stream: trio.abc.Stream, host: str, resource: str, limits: Limits = CLIENT_LIMITS
) -> AsyncIterator[ClientWebSocket]:
    """A client's WebSocket over `stream`, closed when the block ends. Raises `NetError`."""
    try:
        async with open_direct(stream, limits) as direct, background() as nursery:
            with trio.move_on_after(limits.hello_seconds) as handshake:
                tap = _Tap(direct, handshake)
                socket = await trio_websocket.wrap_client_stream(
                    nursery,
                    cast("trio.SocketStream", tap),
                    host,
                    resource,
                    message_queue_size=_CLIENT_QUEUE,
                    max_message_size=limits.message_bytes,
                )
            if handshake.cancelled_caught:
                raise NetError(f"{host} did not answer as a WebSocket server")
            connection = ClientWebSocket(socket, tap, limits)
            try:
                yield connection
            finally:
                connection.close()
                connection.finish()
    except trio_websocket.ConnectionRejected as error:
        raise NetError(f"{host} refused the WebSocket with status {error.status_code}") from None
    except h11.LocalProtocolError:  # the library tries to send a server's refusal, as a client
        raise NetError(f"{host} did not answer in HTTP") from None
    except ProtocolError as error:
        raise NetError(f"{host} broke the WebSocket protocol: {error}") from None


@asynccontextmanager
async def open_websocket(
    host: str, port: int, resource: str, limits: Limits = CLIENT_LIMITS
) -> AsyncIterator[ClientWebSocket]:
    """Connect to a server for the length of the block. Raises `NetError` if that fails."""
    stream = await dial(host, port)
    async with wrap_websocket(stream, address(host, port), resource, limits) as connection:
        yield connection
