"""How a room's requests are carried out: one at a time, in the steps decide, store and tell.

A decision never waits, so a move that finds its room idle is decided in the task that asks, and the
commit that stores it tells the players. Any other request waits in the inbox for the room's own
task, which also keeps the deadlines.
"""

import logging
import math
from collections.abc import Callable, Iterable
from typing import Protocol

import trio

from trio_arena.engine.game import Result
from trio_arena.engine.records import JournalError
from trio_arena.hall.clock import FAILED, Clock
from trio_arena.hall.events import Event, Stalled
from trio_arena.hall.inbox import Inbox, Request
from trio_arena.hall.journal import Entry, Journal
from trio_arena.net.stalls import let_input_in

logger = logging.getLogger(__name__)

# How long storage may take before a durable game's players are told of it, and before it fails.
_STALL_SECONDS = 5
_LONGEST_STALL_SECONDS = 605
# Any other game's result is told after this long anyway, and stored later.
_PATIENCE_SECONDS = 1


class Steps(Protocol):
    """What the task needs of its room."""

    id: str
    clock: Clock
    durable: bool
    result: Result | None
    unsaved: Entry | None

    def tell(self) -> None: ...
    def tell_at_once(self, event: Event) -> None: ...
    def run_out(self) -> None: ...
    def fail(self, error: Exception) -> None: ...
    def close(self, unanswered: Iterable[Request]) -> None: ...


class RoomTask:
    """The queue, the waits for storage and the deadlines of one room."""

    __slots__ = (
        "_inbox", "_journal", "_overdue", "_room", "_storing", "_storing_since", "stalled",
        "unanswered",
    )  # fmt: skip

    def __init__(self, room: Steps, journal: Journal | None) -> None:
        #: How many requests have been made and not yet answered.
        self.unanswered = 0
        #: Whether the room is paused for storage just now, and its players have been told so.
        self.stalled = False
        self._room, self._journal, self._inbox = room, journal, Inbox()
        #: What the journal has been given and has not yet answered for, and since when.
        self._storing: Entry | None = None
        self._storing_since = 0.0
        #: Whether a deadline of the clock has passed, and the room has yet to judge it.
        self._overdue = False

    def post(self, request: Request) -> None:
        """Have the room's task carry out `request`, after those before it."""
        self.unanswered += 1
        self._inbox.send(request)

    def carry_out(self, decide: Callable[..., object], *arguments: object) -> None:
        """Take a request through its steps. A failure in any of them ends this room alone."""
        self.unanswered += 1
        try:
            decide(*arguments)
            self._store_or_tell()
        except Exception as error:
            self._storing, self.stalled = None, False
            self._room.fail(error)
            self._store_or_tell()
        self._inbox.interrupt_at(self._deadline())

    def _store_or_tell(self) -> None:
        room, inbox = self._room, self._inbox
        if (entry := room.unsaved) is not None and self._journal is not None:
            room.unsaved, self._storing, self._storing_since = None, entry, trio.current_time()
            inbox.paused = True
            self._journal.store(entry, self._stored)
        elif self._storing is None:
            room.tell()
            self.unanswered = len(inbox.requests)
            if inbox.paused:
                inbox.resume()
            if room.result is not None:
                inbox.send(lambda: None)  # wakes the room's task, which closes the room

    def _stored(self, entry: Entry, error: Exception | None) -> None:
        if entry is self._storing:  # or else the room has stopped waiting for it
            self.carry_out(self._go_on, error)

    def _go_on(self, error: Exception | None) -> None:
        room, self._storing, self.stalled = self._room, None, False
        if error is None:
            room.clock.postpone(trio.current_time() - self._storing_since)
        elif room.result is FAILED or (isinstance(error, JournalError) and not room.durable):
            logger.error("game %s is not stored: %s", room.id, error)
        else:
            raise error

    def _deadline(self) -> float:
        """When the task must next act unasked. No player's clock runs during storing."""
        room = self._room
        if self._storing is None:
            return math.inf if self._overdue else room.clock.deadline()
        if not room.durable or room.result is FAILED:
            return self._storing_since + _PATIENCE_SECONDS
        return self._storing_since + (_LONGEST_STALL_SECONDS if self.stalled else _STALL_SECONDS)

    async def run(self) -> None:
        """Run until the room's result has been told, and close it.

        A deadline that moves away, as with each new turn, is left to pass and then found stale.
        That spares most moves a change to the cancel scope.
        """
        try:
            while not await self._take_requests():
                if self._deadline() > trio.current_time():
                    continue
                if self._storing is not None:
                    self.carry_out(self._storage_is_late)
                else:
                    self._overdue = True
                    await let_input_in()
                    self.post(self._run_out)  # behind the requests that were made in time
        finally:
            self._storing = None  # the journal outlasts a hall that is stopped
        self.unanswered = 0
        self._room.close(self._inbox.requests)
        self._inbox.requests.clear()
        del self._room  # so that no cycle keeps it for the garbage collector

    async def _take_requests(self) -> bool:
        """Return True once the game's result has been told, or False at a deadline."""
        with self._inbox.until(self._deadline()):
            while self._room.result is None or self._storing is not None:
                self.carry_out(await self._inbox.receive())
            return True
        return False

    def _storage_is_late(self) -> None:
        if not self._room.durable or self._room.result is FAILED:
            self._storing = None
        elif self.stalled:
            raise JournalError("a move could not be stored in time")
        else:
            self.stalled = True
            self._room.tell_at_once(Stalled())

    def _run_out(self) -> None:
        self._overdue = False
        self._room.run_out()
