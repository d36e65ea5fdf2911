"""The web port: HTTP through Hypercorn, and WebSockets handed on to the game servers.

Hypercorn's trio worker runs one connection at a time for us, under the supervisor. Its own accept
loop has no error boundary, and cannot stop while a client is not reading. Its WebSockets go on
buffering past the size limit, so those go to the transport that the rooms port uses.
"""

import logging
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import trio
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.utils import wrap_app
from starlette.types import ASGIApp, Receive, Scope, Send

from trio_arena.net.connection import Connection, Ending
from trio_arena.net.limits import KIB
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Service
from trio_arena.net.tcp import StreamConnection
from trio_arena.net.websocket import over_websocket
from trio_arena.server.context import ServerContext

logger = logging.getLogger(__name__)

# No request here has a body, so this is all for headers.
_REQUEST_BYTES = 64 * KIB
_FULL = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n"


class _Wire:
    """The stream as Hypercorn sees it. Writing never waits, and the socket can be taken back."""

    def __init__(self, connection: StreamConnection) -> None:
        self._connection = connection
        self._stream = connection.stream
        #: What has been read since the last reply.
        self.request = b""
        #: The service, and its path, that is to have the socket.
        self.heir: tuple[Service, str] | None = None
        self.scope = trio.CancelScope()
        # Hypercorn asks its stream's socket for the two addresses, of which we need neither.
        self.socket = self
        self.family = None

    def getpeername(self) -> None:
        return None

    getsockname = getpeername

    async def receive_some(self, most: int) -> bytes:
        data = await self._stream.read(most)
        self.request += data
        if len(self.request) > _REQUEST_BYTES:
            self._connection.close(Ending.TOO_LONG)
        return data

    async def send_all(self, data: bytes) -> None:
        if data and self.heir is None:
            limits = self._connection.limits
            self.request = b""
            self._connection.expire_in(limits.hello_seconds)
            self._stream.cap = limits.backlog_bytes + len(data)  # one reply may be of any size
            if not self._stream.write(data):
                self._connection.close(Ending.BACKLOG)

    async def aclose(self) -> None:
        self.scope.cancel()


class HandOver:
    """An ASGI endpoint that has `service` take the request's socket over from Hypercorn."""

    def __init__(self, service: Service) -> None:
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        wire: _Wire = scope["state"]["wire"]
        wire.heir = self._service, scope["path"]
        wire.scope.cancel()


class WebPort:
    """Serves `app` to each client that the supervisor puts through."""

    name = "web"

    def __init__(self, app: ASGIApp, context: ServerContext) -> None:
        self.limits = context.settings.limits
        self._app = wrap_app(cast("Any", app), 0, "asgi")
        self._supervisor = context.supervisor
        self._origins = context.settings.allowed_origins
        self._context = WorkerContext(max_requests=None)
        self._config = Config()
        self._config.include_server_header = False
        self._config.errorlog = None  # the app reports its own failures, and the rest are a peer's

    async def talk(self, connection: Connection) -> None:
        assert isinstance(connection, StreamConnection)
        wire = _Wire(connection)
        server = TCPServer(
            self._app, self._config, self._context, {"wire": wire}, cast("Any", wire)
        )
        try:
            with wire.scope:
                await server.run()
        except Exception as error:
            logger.debug("web: the connection of %s broke: %s", connection.peer, type(error))
            return
        if wire.heir is not None:
            connection.expire_in(math.inf)
            connection.stream.unread(wire.request)
            await self._hand_over(connection.stream, *wire.heir)

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        return [_FULL + ending.value.encode()] if ending is Ending.FULL else []

    async def _hand_over(self, stream: DirectStream, service: Service, path: str) -> None:
        stream.cap = service.limits.backlog_bytes
        link = partial(over_websocket(path, self._origins), stream, service.limits)
        self._supervisor.connections[self.name] -= 1  # from now on it counts as the service's
        try:
            await self._supervisor.supervise(service, link)
        finally:
            self._supervisor.connections[self.name] += 1
