"""Messages over WebSocket. This is the only module that imports trio-websocket.

The library does the handshake and reads frames. We run it in a nursery for each connection, since
one client can make its reader task raise. We write frames ourselves, since its sending waits.
"""

import re
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import cast
from urllib.parse import parse_qsl, urlsplit

import h11
import trio
import trio_websocket
from wsproto import ConnectionType
from wsproto.frame_protocol import CloseReason, FrameProtocol
from wsproto.handshake import H11Handshake
from wsproto.utilities import ProtocolError

from trio_arena.net.addresses import NetError, address, address_key, client_host, dial
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.limits import CLIENT_LIMITS, Limits
from trio_arena.net.origins import origin_allowed
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Attend, Transport
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_direct

# Whole frames leave no state behind, so every connection can share these.
_SERVER_FRAMES = FrameProtocol(client=False, extensions=[])
_CLIENT_FRAMES = FrameProtocol(client=True, extensions=[])
_NO_HANDSHAKE = H11Handshake(ConnectionType.SERVER)
_CLOSE_CODES = {
    Ending.TOO_LONG: CloseReason.MESSAGE_TOO_BIG,
    Ending.FULL: CloseReason.TRY_AGAIN_LATER,
    Ending.FAILED: CloseReason.INTERNAL_ERROR,
    Ending.STOPPING: CloseReason.GOING_AWAY,
}
_CLOSE_FRAME = b"\x88"
_CLIENT_QUEUE = 256
_OPENING_BYTES = 16 * 1024
_HOST_HEADER = re.compile(rb"\nhost:[ \t]*([!-~]*)", re.IGNORECASE)


class _Tap(trio.abc.Stream):
    """The stream as the library sees it. It lets us in on what the library does behind us."""

    def __init__(self, stream: DirectStream, handshake: trio.CancelScope) -> None:
        self.stream = stream
        self.handshake = handshake
        self.last_heard = trio.current_time()
        #: Offered each close frame that the library sends. Returns whether to hold it back.
        self.intercept_close: Callable[[bytes], bool] | None = None
        self.close_sent = False
        #: The start of the request, because the library does not pass its Host header on.
        self.opening: bytes | None = b""
        self._closed = False

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        frame = bytes(data)
        if frame.startswith(_CLOSE_FRAME):
            if self.intercept_close is not None and self.intercept_close(frame):
                return
            self.write(frame)
            self.close_sent = True
        elif not self.write(frame):
            raise trio.BrokenResourceError

    def write(self, frame: bytes) -> bool:
        return self.close_sent or self.stream.write(frame)

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        data = b"" if self._closed else await self.stream.read(max_bytes or 4096)
        self.last_heard = trio.current_time()
        if self.opening is not None and len(self.opening) < _OPENING_BYTES:
            self.opening += data
        if not data:
            self.handshake.cancel()  # the library would wait for ever for a peer that has left
        return data

    async def aclose(self) -> None:
        self._closed = True
        self.handshake.cancel()


class WebSocketConnection(Connection):
    """Sends text frames, takes text and binary ones, and pings a peer that falls silent."""

    __slots__ = ("_frames", "_socket", "_tap")

    def __init__(
        self, socket: trio_websocket.WebSocketConnection, tap: _Tap, limits: Limits
    ) -> None:
        super().__init__(tap.stream.peer, limits)
        self._socket = socket
        self._tap = tap
        self._frames = _CLIENT_FRAMES if socket.is_client else _SERVER_FRAMES
        tap.intercept_close = self._intercept_close
        tap.opening = None
        socket._wsproto.handshake = _NO_HANDSHAKE  # the finished one would hold 3 KiB for ever

    def finish(self, last_words: Sequence[bytes] = ()) -> None:
        super().finish(last_words)
        code = _CLOSE_CODES.get(self.ending or Ending.DONE, CloseReason.NORMAL_CLOSURE)
        self._tap.write(bytes(self._frames.close(code)))
        self._tap.close_sent = True
        self._tap.intercept_close = None

    def _intercept_close(self, frame: bytes) -> bool:
        """The library answers an oversized message with a bare close, but an error is due first."""
        too_long = int.from_bytes(frame[2:4]) == CloseReason.MESSAGE_TOO_BIG
        if too_long and self._socket.is_server:
            self.close(Ending.TOO_LONG)
            return True
        return False

    def _write(self, messages: Sequence[bytes]) -> None:
        frames = [self._frames.send_data(each.decode(errors="replace")) for each in messages]
        if not self._tap.write(b"".join(frames)):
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
            self._tap.write(bytes(self._frames.ping()))


def over_websocket(path: str, allowed_origins: Collection[str] = ()) -> Transport:
    """The transport for a server at `path`."""

    async def transport(stream: DirectStream, limits: Limits, attend: Attend) -> None:
        async with trio.open_nursery() as nursery:
            connection = None
            with trio.move_on_after(limits.hello_seconds) as handshake:
                tap = _Tap(stream, handshake)
                connection = await _accept(nursery, tap, limits, path, allowed_origins)
            if connection is not None:
                await attend(connection)
            nursery.cancel_scope.cancel()

    return transport


async def _accept(
    nursery: trio.Nursery, tap: _Tap, limits: Limits, path: str, allowed_origins: Collection[str]
) -> WebSocketConnection | None:
    request = await trio_websocket.wrap_server_stream(
        nursery, tap, message_queue_size=0, max_message_size=limits.message_bytes
    )
    url = urlsplit(request.path)
    headers = {name: value.decode("latin-1") for name, value in request.headers}
    if url.path.rstrip("/") != path:
        await request.reject(HTTPStatus.NOT_FOUND, body=f"The WebSocket is at {path}\n".encode())
        return None
    host = match[1].decode() if (match := _HOST_HEADER.search(tap.opening or b"")) else ""
    if not origin_allowed(headers.get(b"origin"), host, allowed_origins):
        await request.reject(HTTPStatus.FORBIDDEN, body=b"This page's origin is not allowed\n")
        return None
    connection = WebSocketConnection(await request.accept(), tap, limits)
    connection.address_key = address_key(client_host(tap.stream.host, request.headers))
    if url.query:
        connection.query = dict(parse_qsl(url.query))
    return connection


@asynccontextmanager
async def wrap_websocket(
    stream: trio.abc.Stream, host: str, resource: str, limits: Limits = CLIENT_LIMITS
) -> AsyncIterator[WebSocketConnection]:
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
            connection = WebSocketConnection(socket, tap, limits)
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
) -> AsyncIterator[WebSocketConnection]:
    """Connect to a server for the length of the block. Raises `NetError` if that fails."""
    stream = await dial(host, port)
    async with wrap_websocket(stream, address(host, port), resource, limits) as connection:
        yield connection
