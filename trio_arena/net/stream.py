"""A byte stream whose writer never waits."""

import math
import socket
from collections import deque
from contextlib import suppress

import trio
from trio.lowlevel import checkpoint, wait_readable

_READ_BYTES = 64 * 1024
# Input is paced in slices of this many seconds' worth, so most reads never look at the clock.
_SLICE_SECONDS = 1 / 16
_LINGER_SECONDS = 0.5
_BROKEN = (OSError, trio.BrokenResourceError, trio.ClosedResourceError)


class DirectStream:
    """Wraps any trio stream, and owns it until `aclose`.

    A write goes straight to the socket. Only what the socket will not take becomes a backlog with
    a task to drain it, so an ordinary connection needs no writer task. Writes are never
    interleaved, and never cut short by cancellation.
    """

    __slots__ = (
        "_backlog",
        "_backlog_bytes",
        "_drain_scope",
        "_drained",
        "_slice_ends",
        "_slice_left",
        "_socket",
        "_stream",
        "_unread",
        "_writable",
        "at_end",
        "cap",
        "gap",
        "host",
        "nursery",
        "peer",
        "rate",
    )

    def __init__(
        self, stream: trio.abc.Stream, nursery: trio.Nursery, cap: int, rate: float = math.inf
    ) -> None:
        """`cap` bounds the backlog, and `rate` the bytes read in a second."""
        self.rate = rate
        self._slice_left, self._slice_ends = 0, -math.inf
        self._stream = stream
        #: Outlives the stream, and runs the tasks that serve it.
        self.nursery = nursery
        self.cap = cap
        self._backlog: deque[bytes] | None = None
        self._backlog_bytes = 0
        self._drain_scope: trio.CancelScope | None = None
        self._drained: trio.Event | None = None
        self._writable = True
        self._unread = b""
        self._socket: socket.socket | None = None
        self.at_end = False
        #: Seconds to leave between one write and the next.
        self.gap = 0.0
        #: The peer's IP address, and that with its port.
        self.host = self.peer = "local"
        if isinstance(stream, trio.SocketStream):
            # trio's socket has no synchronous send, so borrow its descriptor until `aclose`.
            own = stream.socket
            self._socket = socket.socket(own.family, own.type, own.proto, own.fileno())
            self._socket.setblocking(False)
            with suppress(OSError, ValueError):
                self.host, port, *_ = own.getpeername()
                self.peer = f"{self.host}:{port}"

    @property
    def unsent_writes(self) -> int:
        """How many writes wait behind the one that is being sent."""
        return len(self._backlog or ())

    @property
    def unsent_bytes(self) -> int:
        return self._backlog_bytes

    def write(self, data: bytes) -> bool:
        """Send or queue `data`. Return False if that passes the cap: nothing more is then sent.

        A broken stream swallows writes, and shows as the end of input.
        """
        if not self._writable:
            return True
        if self._backlog is None:
            if self._socket is not None and not self.gap:
                try:
                    data = data[self._socket.send(data) :]
                except BlockingIOError:
                    pass
                except OSError:
                    self._writable = False
                    return True
                if not data:
                    return True
            self._backlog = deque()
            self._drain_scope, self._drained = trio.CancelScope(shield=True), trio.Event()
            self.nursery.start_soon(self._drain, self._backlog, self._drain_scope, self._drained)
        self._backlog.append(data)
        self._backlog_bytes += len(data)
        if self._backlog_bytes > self.cap:
            self._stop_writing()
            return False
        return True

    async def read(self, most: int = _READ_BYTES) -> bytes:
        """Return the next bytes, or b"" once the stream has ended or broken."""
        if self._unread:
            await checkpoint()
            again, self._unread = self._unread[:most], self._unread[most:]
            return again
        if self.at_end:
            return b""
        if not self._slice_left:
            await self._next_slice()
        if most > self._slice_left:
            most = self._slice_left
        try:
            if (own := self._socket) is None:
                data = bytes(await self._stream.receive_some(most))
            else:
                while True:
                    # Most reads must wait, so this saves the failed recv that trio would try first.
                    await wait_readable(own.fileno())
                    try:
                        data = own.recv(most)
                        break
                    except BlockingIOError:
                        continue
        except _BROKEN:
            data = b""
        self.at_end = not data
        self._slice_left -= len(data)
        return data

    async def _next_slice(self) -> None:
        if trio.current_time() < self._slice_ends:
            await trio.sleep_until(self._slice_ends)
        self._slice_left = math.ceil(min(self.rate * _SLICE_SECONDS, _READ_BYTES))
        self._slice_ends = trio.current_time() + self._slice_left / self.rate

    def unread(self, data: bytes) -> None:
        """Have `data` read again, by the protocol that takes the stream over."""
        self._unread = data + self._unread

    def abandon(self) -> None:
        """Give up on the peer, so that `aclose` does not wait for it to close its side."""
        self.at_end = True

    async def aclose(self, patience: float) -> None:
        """Send what is queued, for `patience` seconds or until cancelled, and close."""
        try:
            with trio.move_on_after(patience + self.gap * len(self._backlog or ())):
                await self._wait_drained()
        finally:
            with trio.move_on_after(_LINGER_SECONDS, shield=True), suppress(*_BROKEN):
                await self._wait_drained()
                await self._linger()
            self._stop_writing()
            if self._socket is not None:
                self._socket.detach()
                self._socket = None
            await trio.aclose_forcefully(self._stream)

    async def _linger(self) -> None:
        """Closing with input unread resets the connection, which can destroy our last words."""
        if self._writable and not self.at_end:
            self._writable = False
            if isinstance(self._stream, trio.abc.HalfCloseableStream):
                await self._stream.send_eof()
                self.rate = math.inf  # what is thrown away costs nothing
                while await self.read():
                    pass

    async def _wait_drained(self) -> None:
        while self._backlog is not None and self._drained is not None:
            await self._drained.wait()

    def _stop_writing(self) -> None:
        self._writable = False
        if self._drain_scope is not None:
            self._drain_scope.cancel()

    async def _drain(
        self, backlog: deque[bytes], scope: trio.CancelScope, done: trio.Event
    ) -> None:
        # Shielded so that a stopping server still says goodbye. `aclose` bounds it.
        try:
            with scope:
                while backlog:
                    data = backlog.popleft()
                    await self._stream.send_all(data)
                    self._backlog_bytes -= len(data)
                    if self.gap:
                        await trio.sleep(self.gap)
        except _BROKEN:
            self._writable = False
        finally:
            self._backlog = self._drain_scope = self._drained = None
            done.set()
