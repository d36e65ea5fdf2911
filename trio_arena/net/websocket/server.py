"""A server's WebSockets. The task that receives also parses, so there is no reader task."""

import math
from collections.abc import Sequence

import trio

from trio_arena.net.addresses import address_key
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.framing import TooLong
from trio_arena.net.limits import Limits
from trio_arena.net.origins import Origins
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Attend, Transport
from trio_arena.net.websocket.frames import (
    SERVER_FRAMES,
    MessageReader,
    Ping,
    close_code,
    server_frames,
)
from trio_arena.net.websocket.handshake import accept

_PING = bytes(SERVER_FRAMES.ping())
# Rounds of pings are at least this share of `ping_seconds` apart.
_ROUND_GAP = 0.05
_PINGS_AT_ONCE = 100
_OWN_ORIGIN = Origins()


class ServerWebSocket(Connection):
    """Sends text frames, and takes text and binary ones."""

    __slots__ = ("_close_sent", "_pinged", "_quiet_since", "_reader", "_stream")

    def __init__(self, stream: DirectStream, limits: Limits) -> None:
        super().__init__(stream.peer, limits)
        self._stream = stream
        self._reader = MessageReader(limits.message_bytes)
        self._close_sent = False
        #: Since when we have waited for input or for a pong. Only a client that is being read can
        #: be found silent, so this is infinite while the handler is busy with something else.
        self._quiet_since = math.inf
        self._pinged = False

    @property
    def ping_due(self) -> float:
        return self._quiet_since + self.limits.ping_seconds

    def ping(self) -> None:
        """Ping a silent client, or close one that has not answered the last ping."""
        if self._pinged:
            self._quiet_since = math.inf
            self.close(Ending.GONE)
        else:
            self._pinged, self._quiet_since = True, trio.current_time()
            self._send_frames(_PING)

    def finish(self, last_words: Sequence[bytes] = ()) -> None:
        super().finish(last_words)
        self._send_close(close_code(self.ending))

    def _write(self, messages: Sequence[bytes]) -> None:
        self._send_frames(server_frames(messages))

    def _send_frames(self, data: bytes) -> None:
        if not (self._close_sent or self._stream.write(data)):
            self.close(Ending.BACKLOG)

    def _send_close(self, code: int) -> None:
        self._send_frames(bytes(SERVER_FRAMES.close(code)))
        self._close_sent = True

    async def _read(self) -> bytes:
        reader = self._reader
        if reader.has_input:  # or a client that sends many messages at once would hold up the rest
            await trio.lowlevel.checkpoint()
        while not self._close_sent:
            try:
                event = reader.next_event()
            except TooLong:
                self.close(Ending.TOO_LONG)
                break
            if event is None:
                self._quiet_since = trio.current_time()
                try:
                    data = await self._stream.read()
                finally:
                    self._quiet_since, self._pinged = math.inf, False
                if not data:
                    break
                reader.feed(data)
            elif isinstance(event, bytes):
                return event
            elif isinstance(event, Ping):
                self._send_frames(bytes(SERVER_FRAMES.pong(event.payload)))
            else:
                self._send_close(event.code)
        raise Closed


class _Pinger:
    """One task that pings for many sockets, which spares every read a cancel scope."""

    def __init__(self) -> None:
        # A dict keeps its order, so that a simulation can repeat a run.
        self.sockets: dict[ServerWebSocket, None] = {}
        self._scope: trio.CancelScope | None = None

    def add(self, socket: ServerWebSocket, nursery: trio.Nursery) -> None:
        self.sockets[socket] = None
        if self._scope is None:
            self._scope = trio.CancelScope()
            nursery.start_soon(self._run, self._scope, socket.limits.ping_seconds)

    def remove(self, socket: ServerWebSocket) -> None:
        del self.sockets[socket]
        if not self.sockets and self._scope is not None:
            self._scope.cancel()
            self._scope = None

    async def _run(self, scope: trio.CancelScope, seconds: float) -> None:
        with scope:
            while True:
                now = trio.current_time()
                soonest = min((each.ping_due for each in self.sockets), default=math.inf)
                await trio.sleep_until(min(max(soonest, now + seconds * _ROUND_GAP), now + seconds))
                now = trio.current_time()
                for count, socket in enumerate([s for s in self.sockets if s.ping_due <= now]):
                    if count % _PINGS_AT_ONCE == 0:
                        await trio.lowlevel.checkpoint()
                    if socket.ping_due <= now:  # it may have spoken meanwhile
                        socket.ping()


def over_websocket(path: str, origins: Origins = _OWN_ORIGIN) -> Transport:
    """The transport for one server at `path`, which pages of `origins` may connect to."""
    pinger = _Pinger()

    async def transport(stream: DirectStream, limits: Limits, attend: Attend) -> None:
        if (socket := await _open(stream, limits, path, origins)) is not None:
            pinger.add(socket, stream.nursery)
            try:
                await attend(socket)
            finally:
                pinger.remove(socket)

    return transport


async def _open(
    stream: DirectStream, limits: Limits, path: str, origins: Origins
) -> ServerWebSocket | None:
    with trio.move_on_after(limits.hello_seconds):
        if (opening := await accept(stream, path, origins)) is not None:
            socket = ServerWebSocket(stream, limits)
            socket.address_key = address_key(opening.host)
            socket.query = opening.query or socket.query
            socket.credentials = opening.credentials or socket.credentials
            return socket
    return None
