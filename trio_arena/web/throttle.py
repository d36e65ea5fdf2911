"""A bound on the computing that visitors can ask for, however many of them ask."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

MOST_WAITING = 64


class Busy(Exception):
    """Too much work is waiting already. The message is for the visitor."""


class Throttle:
    """Lets one job run at a time, and rests after each for as long as it took."""

    def __init__(self) -> None:
        self._lock = trio.Lock()
        self._rested_at = trio.current_time()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until the block may run, or raise `Busy`."""
        if self._lock.statistics().tasks_waiting >= MOST_WAITING:
            raise Busy("the server is busy; try again in a moment")
        async with self._lock:
            await trio.sleep_until(self._rested_at)
            began = trio.current_time()
            try:
                yield
            finally:
                ended = trio.current_time()
                self._rested_at = ended + (ended - began)
