"""A network in memory. Like TCP it delays bytes and pushes back, but never loses or reorders."""

import math
from collections import deque

import trio

#: How much may lie unread before `send_all` waits.
WINDOW = 2048


class _Direction:
    def __init__(self):
        #: Each write, with the time when it arrives. An empty one is the end of the stream.
        self.chunks = deque()
        self.unread = 0
        self.changed = trio.lowlevel.ParkingLot()


class End(trio.abc.HalfCloseableStream):
    """One end of a link. Everything that it writes goes into the trace."""

    def __init__(self, name, trace, latency, outgoing, incoming):
        self.name = name
        self.closed = self.was_read = False
        self.other = None
        self._trace = trace
        self._latency = latency
        self._out, self._in = outgoing, incoming
        self._broken = False
        self._muted = False

    def write(self, data):
        """Send without waiting, as into a large buffer of the kernel's."""
        if not self._muted:
            self._trace.note(self.name, data or "ends its stream")
            self._muted = not data
            self._out.chunks.append((trio.current_time() + self._latency, data))
            self._out.unread += len(data)
            self._out.changed.unpark_all()

    def close(self):
        self.write(b"")
        self.closed = True
        self._in.changed.unpark_all()

    def vanish(self):
        """Fall silent for good, and leave the other end none the wiser."""
        self._muted = True

    def reset(self):
        """Break the link, and lose what is on its way."""
        for end in (self, self.other):
            end._broken = end._muted = True
            end._in.changed.unpark_all()

    async def send_all(self, data):
        await self.wait_send_all_might_not_block()
        if self.closed:
            raise trio.ClosedResourceError
        if self._broken or (self.other.closed and self._out.unread):
            raise trio.BrokenResourceError
        if data:
            self.write(bytes(data))

    async def wait_send_all_might_not_block(self):
        await trio.lowlevel.checkpoint_if_cancelled()
        while self._out.unread >= WINDOW and not (self._broken or self.other.closed):
            await self._out.changed.park()

    async def receive_some(self, max_bytes=None):
        """Return all that has arrived, so that writes are glued for a reader who is late."""
        self.was_read = True
        chunks, most = self._in.chunks, max_bytes or math.inf
        if chunks or self._broken or self.closed:
            await trio.lowlevel.checkpoint()
        while not (chunks or self._broken or self.closed):
            await self._in.changed.park()
        if chunks and chunks[0][0] > trio.current_time():
            await trio.sleep_until(chunks[0][0])
        if self.closed:
            raise trio.ClosedResourceError
        if self._broken:
            raise trio.BrokenResourceError
        data, now = b"", trio.current_time()
        while chunks and chunks[0][1] and chunks[0][0] <= now and len(data) < most:
            data += chunks.popleft()[1]
        if len(data) > most:
            chunks.appendleft((now, data[most:]))
            data = data[:most]
        self._in.unread -= len(data)
        self._in.changed.unpark_all()
        return data

    async def send_eof(self):
        self.write(b"")
        await trio.lowlevel.checkpoint()

    async def aclose(self):
        self.close()
        await trio.lowlevel.checkpoint()


def link(names, trace, latency):
    """Return the two ends of a new link."""
    there, back = _Direction(), _Direction()
    one, other = (
        End(names[0], trace, latency, there, back),
        End(names[1], trace, latency, back, there),
    )
    one.other, other.other = other, one
    return one, other
