"""A connection as a protocol sees it: whole messages, whatever carries them."""

import enum
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Self

import trio

from trio_arena.net.limits import Limits
from trio_arena.text import excerpt

logger = logging.getLogger(__name__)

# A client may get this far ahead of its rate before it is slowed, so that bursts cost nothing.
_BURST_SECONDS = 0.05
# What takes a seat back is kept out of the log: our own tokens, and any JSON field "secret".
_SECRETS = re.compile(rb'[0-9a-f]{32}|"secret"\s*:\s*"(?:[^"\\]|\\.)*"?')


class Ending(enum.Enum):
    """Why a connection is closed. Each value is a sentence for the client."""

    DONE = "goodbye"
    GONE = "the connection was lost"
    IDLE = "the connection was idle for too long"
    TOO_LONG = "the message is too long"
    BACKLOG = "too many messages were left unread"
    FULL = "the server is full; try again later"
    FAILED = "the server failed"
    STOPPING = "the server is stopping"


class Closed(Exception):
    """No more messages will come."""


class Connection(ABC):
    """Any task may `send` and `close`, and neither ever waits or raises. One task receives."""

    #: The parameters in a WebSocket's URL.
    query: Mapping[str, str] = MappingProxyType({})

    def __init__(self, peer: str, limits: Limits) -> None:
        self.peer = peer
        self.limits = limits
        self.ending: Ending | None = None
        #: A server runs the connection's handler inside this scope.
        self.scope = trio.CancelScope()
        self._logged = logger.isEnabledFor(logging.DEBUG)
        self._due = trio.current_time()

    def send(self, *messages: bytes) -> None:
        """Send messages, in one write where possible. After `close` it does nothing."""
        if self.ending is None:
            if self._logged:
                self._log("<-", *messages)
            self._write(messages)

    async def receive(self) -> bytes:
        """Return the next message, or raise `Closed`. Cancelling it loses nothing."""
        if self.ending is not None:
            raise Closed
        now = trio.current_time()
        if self._due - now > _BURST_SECONDS:
            await trio.sleep_until(self._due)
        message = await self._read()
        self._due = max(self._due, now) + 1 / self.limits.messages_per_second
        if self._logged:
            self._log("->", message)
        return message

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        try:
            return await self.receive()
        except Closed:
            raise StopAsyncIteration from None

    def expire_in(self, seconds: float) -> None:
        """Have the server close this connection as idle, unless this is called again first."""
        self.scope.deadline = trio.current_time() + seconds

    def close(self, ending: Ending = Ending.DONE) -> None:
        """Cancel the connection's handler. What was sent before is still delivered."""
        if self.ending is None:
            self.ending = ending
            self.scope.cancel()

    def finish(self, last_words: Sequence[bytes] = ()) -> None:
        """Send the very last messages. For whoever owns the connection, once it is closed."""
        if last_words:
            self._log("<-", *last_words)
            self._write(last_words)

    @abstractmethod
    def _write(self, messages: Sequence[bytes]) -> None:
        """Send without waiting. Past the cap on the backlog, close with `Ending.BACKLOG`."""

    @abstractmethod
    async def _read(self) -> bytes:
        """Return the next message, or raise `Closed`."""

    def _log(self, arrow: str, *messages: bytes) -> None:
        for message in messages:
            logger.debug("%s %s %s", self.peer, arrow, excerpt(_SECRETS.sub(b"(secret)", message)))
