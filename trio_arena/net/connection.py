"""A connection as a protocol sees it: whole messages, whatever carries them."""

import enum
import logging
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Self

import trio

from trio_arena.net.limits import Limits
from trio_arena.text import excerpt

logger = logging.getLogger(__name__)

# Messages are paced in bursts of this many seconds' worth, so most never look at the clock.
_BURST_SECONDS = 0.05
_LONGEST_BURST = 256
# Moving a cancel scope's deadline is costly, so it is not put off by less than this share.
_SLACK = 0.001
_NOTHING: Mapping[str, str] = MappingProxyType({})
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

    __slots__ = (
        "_burst_ends", "_burst_left", "_logged", "address_key", "credentials", "ending", "expires",
        "limits", "peer", "query", "scope",
    )  # fmt: skip

    def __init__(self, peer: str, limits: Limits) -> None:
        self.peer = peer
        #: What limits per address count this client under, or None if it is exempt from them.
        self.address_key: str | None = None
        self.limits = limits
        #: The parameters in a WebSocket's URL.
        self.query = _NOTHING
        #: The `authorization` and `cookie` headers that a WebSocket was opened with.
        self.credentials = _NOTHING
        self.ending: Ending | None = None
        #: A server runs the connection's handler inside this scope.
        self.scope = trio.CancelScope()
        self.expires = math.inf
        self._logged = logger.isEnabledFor(logging.DEBUG)
        self._burst_left, self._burst_ends = 0, -math.inf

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
        if not self._burst_left:
            await self._next_burst()
        message = await self._read()
        self._burst_left -= 1
        if self._logged:
            self._log("->", message)
        return message

    async def _next_burst(self) -> None:
        if trio.current_time() < self._burst_ends:
            await trio.sleep_until(self._burst_ends)
        rate = self.limits.messages_per_second
        self._burst_left = math.ceil(min(rate * _BURST_SECONDS, _LONGEST_BURST))
        self._burst_ends = trio.current_time() + self._burst_left / rate

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        try:
            return await self.receive()
        except Closed:
            raise StopAsyncIteration from None

    def expire_in(self, seconds: float) -> None:
        """Have the server close this connection as idle, unless this is called again first."""
        deadline = trio.current_time() + seconds
        if not 0 <= deadline - self.expires < seconds * _SLACK:
            self.scope.deadline = self.expires = deadline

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
