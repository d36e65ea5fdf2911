"""The web port: HTTP through Hypercorn, and WebSockets handed on to the game servers.

Hypercorn's trio worker runs one connection at a time for us, under the supervisor. Its own accept
loop has no error boundary, and cannot stop while a client is not reading. Its WebSockets go on
buffering past the size limit, so those go to the transport that the rooms port uses.

The app finds the client's IP address in `request.client.host`, also behind a proxy on this machine,
and the key for limits per address in `request.state.address_key`. It gets a request's body piece by
piece, no faster than it asks, and must itself refuse one that is too large.
"""

import logging
import math
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, cast

import trio
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.utils import wrap_app
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trio_arena.net.addresses import address_key, client_host
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.limits import KIB
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Service, Transport
from trio_arena.net.tcp import StreamConnection
from trio_arena.net.websocket import over_websocket
from trio_arena.server.context import ServerContext

logger = logging.getLogger(__name__)

_HEADER_BYTES = 64 * KIB
_READ_BYTES = 16 * KIB
# A piece of a body that is smaller than this is paced like a message.
_SMALL_PIECE_BYTES = KIB
_OTHER_NAME = (
    "This server does not answer to that name. If the name is yours, as behind a proxy, start the "
    "server with --allow-origin and the address of its pages, such as https://arena.example.org\n"
)
_FULL = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n"


class _StreamAdapter:
    """The stream as Hypercorn sees it. Writing never waits, and the socket can be taken back."""

    def __init__(self, connection: StreamConnection) -> None:
        self.connection = connection
        self._stream = connection.stream
        #: The start of what was read since the last reply or body: a handshake, to be read again.
        self.request = b""
        #: By when the body that is being read must be whole.
        self.body_deadline = math.inf
        #: The service, and its path, that is to have the socket.
        self.next_service: tuple[Service, str] | None = None
        self.scope = trio.CancelScope()
        # Hypercorn asks its stream's socket for the two addresses, of which we need neither.
        self.socket = self
        self.family = None

    def getpeername(self) -> None:
        return None

    getsockname = getpeername

    async def receive_some(self, most: int) -> bytes:
        data = await self._stream.read(min(most, _READ_BYTES))
        if len(self.request) <= _HEADER_BYTES:
            self.request += data
        return data

    async def send_all(self, data: bytes) -> None:
        if data and self.next_service is None:
            limits = self.connection.limits
            self.request = b""
            self.put_off_deadline()
            self._stream.cap = limits.backlog_bytes + len(data)  # one reply may be of any size
            if not self._stream.write(data):
                self.connection.close(Ending.BACKLOG)

    async def aclose(self) -> None:
        self.scope.cancel()

    def put_off_deadline(self) -> None:
        left = max(0, self.body_deadline - trio.current_time())
        self.connection.expire_in(min(self.connection.limits.hello_seconds, left))


class _Upload:
    """One request that has a body, between Hypercorn and the app."""

    def __init__(self, adapter: _StreamAdapter, receive: Receive, send: Send) -> None:
        self._adapter, self._receive, self._send = adapter, receive, send
        self._limits = limits = adapter.connection.limits
        self._whole = False
        adapter.body_deadline = trio.current_time() + limits.upload_seconds
        adapter.connection.stream.rate = limits.upload_bytes_per_second
        adapter.put_off_deadline()

    async def receive(self) -> Message:
        message, adapter = await self._receive(), self._adapter
        if self._whole:
            return message
        if not message.get("more_body"):
            self._whole, adapter.request, adapter.body_deadline = True, b"", math.inf
            adapter.connection.stream.rate = self._limits.bytes_per_second
        elif len(message["body"]) < _SMALL_PIECE_BYTES:
            await trio.sleep(1 / self._limits.messages_per_second)
        adapter.put_off_deadline()
        return message

    async def send(self, message: Message) -> None:
        """Many clients read no reply until they have sent all, so an unwanted body is skipped."""
        if message["type"] == "http.response.body" and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            while not self._whole:
                await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)


class HandOver:
    """An ASGI endpoint that has `service` take the request's socket over from Hypercorn."""

    def __init__(self, service: Service) -> None:
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        adapter: _StreamAdapter = scope["state"]["adapter"]
        adapter.next_service = self._service, scope["path"]
        adapter.scope.cancel()


class WebPort:
    """Serves `app` to each client that the supervisor puts through."""

    name = "web"

    def __init__(self, app: ASGIApp, context: ServerContext) -> None:
        self.limits = context.settings.limits
        self._app = app
        self._wrapped = wrap_app(cast("Any", self._answer), 0, "asgi")
        self._supervisor = context.supervisor
        self._origins = context.settings.origins
        self._transports: dict[str, Transport] = {}
        self._context = WorkerContext(max_requests=None)
        self._config = Config()
        self._config.h11_max_incomplete_size = _HEADER_BYTES
        self._config.include_server_header = False
        self._config.errorlog = None  # the app reports its own failures, and the rest are a peer's

    async def talk(self, connection: Connection) -> None:
        assert isinstance(connection, StreamConnection)
        adapter = _StreamAdapter(connection)
        server = TCPServer(
            self._wrapped, self._config, self._context, {"adapter": adapter}, cast("Any", adapter)
        )
        try:
            with adapter.scope:
                await server.run()
        except Exception as error:
            logger.debug("web: the connection of %s broke: %s", connection.peer, type(error))
            return
        if adapter.next_service is not None:
            connection.expire_in(math.inf)
            connection.stream.unread(adapter.request)
            await self._hand_over(connection.stream, *adapter.next_service)

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        return [_FULL + ending.value.encode()] if ending is Ending.FULL else []

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            adapter: _StreamAdapter = scope["state"]["adapter"]
            host = client_host(adapter.connection.stream.host, scope["headers"])
            scope["client"], scope["state"]["address_key"] = (host, 0), address_key(host)
            headers = Headers(scope=scope)
            if "transfer-encoding" in headers or headers.get("content-length", "0") != "0":
                upload = _Upload(adapter, receive, send)
                receive, send = upload.receive, upload.send
            if not self._origins.allow_host(headers.get("host", "")):
                app = PlainTextResponse(_OTHER_NAME, HTTPStatus.FORBIDDEN)
        await app(scope, receive, send)

    async def _hand_over(self, stream: DirectStream, service: Service, path: str) -> None:
        stream.cap = service.limits.backlog_bytes
        if path not in self._transports:
            self._transports[path] = over_websocket(path, self._origins)
        self._supervisor.connections[self.name] -= 1  # from now on it counts as the service's
        try:
            await self._supervisor.supervise(service, self._transports[path], stream)
        finally:
            self._supervisor.connections[self.name] += 1
