"""A room: one game, its seats, and the one task that owns them.

Other tasks never touch the game. They post requests, and the room's task takes each through the
same three steps: decide, store, tell. Telling never waits, so no client can hold up a room.
"""

import logging
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import attrs
import trio

from trio_arena.failures import report_failure
from trio_arena.games.interface import AnyGame, GameOver, NotYourTurn, Result, RuleError
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, FAILED, MOVE_LIMIT, Clock, loss
from trio_arena.hall.inbox import Inbox, Request
from trio_arena.hall.journal import GameRecord, Journal, JournalError, Move, Occupant, Played, Terms
from trio_arena.hall.news import News, Whisper, deliver

if TYPE_CHECKING:
    from trio_arena.hall.hall import Hall

logger = logging.getLogger(__name__)

# A player who finds more requests than this waiting in a room waits for them, which bounds them.
_CROWDED = 16
# How long storage may take before a durable game's players are told of it, and before it fails.
_STALL_SECONDS = 5
_LONGEST_STALL_SECONDS = 600
# Any other game's result is told after this long anyway, and stored later.
_PATIENCE_SECONDS = 1

Watcher = Callable[["Room", events.Event], None]


class NoSeat(Exception):
    """No seat can be had. The message is for the player."""


class Player(Protocol):
    def tell(self, seat: "Seat", event: events.Event) -> None:
        """Pass on what has happened to the player in `seat`, without waiting."""


@attrs.define(eq=False)
class Seat:
    """A player's handle on a room. Its requests take effect in the order they are made."""

    room: "Room"
    index: int
    occupant: Occupant
    #: None while the player is away, and once the game is over.
    player: Player | None

    @property
    def name(self) -> str:
        return self.occupant.name

    @property
    def opponent(self) -> "Seat":
        return self.room.seats[1 - self.index]

    @property
    def to_move(self) -> bool:
        room = self.room
        return room.started is not None and room.result is None and room.game.turn == self.index

    async def act(self, action: object) -> None:
        """Ask for a move. The answer comes as `Moved` or `Refused`."""
        self.act_nowait(action)
        if self.room.unanswered > _CROWDED:
            await self.room.settle()

    def act_nowait(self, action: object) -> None:
        """Like `act`, for a parting move. It must not be repeated at a client's will."""
        self.room._post(partial(Room._move, self.room, self, self.player, action))

    def leave(self) -> None:
        """Give up the seat for good. That loses a two-player game, or closes a waiting room."""
        if not self.room.full and self.room.game.seats is not None:
            self.room.hall.unlist(self.room)  # at once, so that nobody is matched with a leaver
            self.room.end(CANCELLED)
        self.room._post(partial(self.room._leave, self))

    def drop(self, player: Player) -> None:
        """`player` has lost their connection, and may be back within the grace time."""
        self.room._post(partial(self.room._drop, self, player))

    def resume(self, player: Player) -> None:
        """Give the seat to `player`, in place of whoever has it."""
        self.room._post(partial(self.room._resume, self, player))


@attrs.define(eq=False, repr=False)
class Room:
    """Made by `Hall.open_room`. Other tasks may read its public attributes."""

    hall: "Hall"
    game: AnyGame
    terms: Terms
    id: str
    code: str
    moves: list[Move] = attrs.Factory(list)
    started: float | None = None
    result: Result | None = None
    clock: Clock = attrs.Factory(Clock)
    #: Called with every event that all seats are told. One that raises is removed.
    watchers: list[Watcher] = attrs.Factory(list)
    #: Set when the room's task is over.
    closed: trio.Event = attrs.Factory(trio.Event)
    #: How many requests have been made and not yet answered.
    unanswered: int = 0
    _seats: Sequence[Seat] = ()
    _occupants: Sequence[Occupant] = ()
    _inbox: Inbox = attrs.Factory(Inbox)
    _overdue: bool = False
    _durable: bool = False
    _unsaved: GameRecord | Played | None = None
    _news: News = attrs.Factory(list)
    _moves_told: int = 0

    def __attrs_post_init__(self) -> None:
        self._durable = self.terms.durable and self.hall.journal is not None

    @property
    def seats(self) -> Sequence[Seat]:
        # A closed room keeps no seats, since they point back at it: with no cycle, it is freed as
        # soon as its players leave, and never waits for the garbage collector.
        return self._seats or [Seat(self, i, each, None) for i, each in enumerate(self._occupants)]

    @property
    def full(self) -> bool:
        return len(self._seats or self._occupants) == self.game.seats

    @property
    def seconds_left(self) -> float | None:
        """What is left of the present turn, or None if no turn clock runs."""
        ends = self.clock.turn_ends
        return None if ends == math.inf else max(0.0, ends - trio.current_time())

    def sit(
        self, occupant: Occupant, player: Player | None, *, away_until: float = -math.inf
    ) -> Seat:
        """Check and take the next seat in one step, or raise `NoSeat`.

        With no `player` the seat is held for someone who is away, until `away_until`.
        """
        if self.full or self.code not in self.hall.rooms:
            raise NoSeat("that room is full")
        seat = Seat(self, len(self._seats), occupant, player)
        self._seats = [*self._seats, seat]  # a new list, as the old one may be being told
        self.hall.seat_taken(seat)
        self._post(partial(self._seat, seat, away_until))
        return seat

    def end(self, result: Result) -> None:
        """End the game from outside its rules, unless it is over by then."""
        self._post(partial(self._finish, result))

    def expire_in(self, seconds: float) -> None:
        """Abort the game as idle after `seconds`, unless this is called again first."""
        self.clock.expires = trio.current_time() + seconds
        self._post(lambda: None)  # wakes the task, which then sees the new deadline

    async def settle(self) -> None:
        """Wait until every request made so far has been answered."""
        if self.unanswered:
            done = trio.Event()
            self._post(done.set)
            await done.wait()

    def record(self) -> GameRecord:
        return GameRecord(
            id=self.id,
            code=self.code,
            game=self.game.name,
            terms=self.terms,
            players=tuple(seat.occupant for seat in self.seats),
            moves=tuple(self.moves),
            started=None if self.result is CANCELLED else self.started,
            ended=None if self.result is None else time.time(),
            result=self.result,
        )

    def restore(self, record: GameRecord) -> None:
        """Take up a stored game whose moves `game` has replayed. Every person starts as away."""
        self.moves, self.started, self.result = list(record.moves), record.started, record.result
        self._moves_told = len(self.moves)
        self._seats = [Seat(self, i, occupant, None) for i, occupant in enumerate(record.players)]
        if self.result is not None:
            self._close()
            return
        if self.full:
            self.started = self.started or time.time()
            self._start_turn(record.seconds_used)
        for seat in self.seats:
            if seat.occupant.bot is None:
                self._start_grace(seat)

    async def run(self) -> None:
        """Play the game to its end. A failure in here ends this room and no other."""
        try:
            while self.result is None:
                await self._decide()
                if self._unsaved is not None:
                    await self._save(self._unsaved)
                self._tell()
        except Exception as error:
            report_failure(logger, f"{self.terms.system}: room {self.code}", error)
            await self._fail()
        self._close()

    async def _decide(self) -> None:
        """Take requests until one needs storing or ends the game, or until the deadline.

        A deadline that moves away, as with each new turn, is left to pass and then found stale.
        That spares most moves a change to the cancel scope.
        """
        deadline = math.inf
        with trio.CancelScope() as scope:
            while True:
                if self.clock.deadline() < deadline and not self._overdue:
                    scope.deadline = deadline = self.clock.deadline()
                request = await self._inbox.receive()
                request()
                if self._unsaved or self.result:
                    return
                self._tell()
        self._overdue = True
        self._post(self._run_out)  # behind the requests that were made in time

    def _post(self, request: Request) -> None:
        if self.closed.is_set():  # there is no task any more, and nothing left to change
            request()
            self._tell()
        else:
            self.unanswered += 1
            self._inbox.send(request)

    # Deciding. Each of these runs in the room's task, or after the game is over.

    def _seat(self, seat: Seat, away_until: float) -> None:
        if self.result is not None:
            return
        self._news.append(events.Seated(seat.index))
        if seat.player is None:
            self.clock.away[seat.index] = away_until
        if self.started is None and self.game.seats in (None, seat.index + 1):
            self.started = time.time()
            self._start_turn()
            for index, until in self.clock.away.items():
                self.clock.away[index] = min(until, trio.current_time() + self.terms.grace_seconds)
            self._news.append(events.Started())
        if self._durable:
            self._unsaved = self.record()

    def _move(self, seat: Seat, player: Player | None, action: Any) -> None:
        try:
            if self.result is not None:
                raise GameOver
            if self.started is None:
                raise NotYourTurn("the game has not started")
            outcome = self.game.apply(seat.index, action)
        except RuleError as error:
            self._news.append(Whisper(seat, player, events.Refused(error)))
            return
        move = Move(seat.index, action)
        if self._durable:
            self._unsaved = Played(self.id, len(self.moves), move)
        self.moves.append(move)
        self.hall.moves[self.terms.system] += 1
        self._news.append(events.Moved(seat.index, action, outcome))
        if self.game.result is not None:
            self._finish(self.game.result)
        elif len(self.moves) == self.terms.most_moves:
            self._finish(MOVE_LIMIT)
        else:
            self._start_turn()

    def _leave(self, seat: Seat) -> None:
        seat.player = None
        if self.game.seats is not None:
            self._finish(loss(seat.index, "left"))

    def _drop(self, seat: Seat, player: Player) -> None:
        if seat.player is player and self.result is None:
            seat.player = None
            self._start_grace(seat)
            self._news.append(events.Away(seat.index))

    def _resume(self, seat: Seat, player: Player) -> None:
        if self.started and self.clock.away.get(seat.index, math.inf) < trio.current_time():
            self._finish(self.clock.absence())  # too late: the game only waited for the other
        if self.result is not None:
            self._news.append(Whisper(seat, player, events.Resumed(seat.index)))
            return
        if seat.player not in (None, player):
            self._news.append(Whisper(seat, seat.player, events.Replaced()))
        seat.player = player
        self.clock.away.pop(seat.index, None)
        self._news.append(events.Resumed(seat.index))

    def _run_out(self) -> None:
        self._overdue = False
        if self.clock.deadline() <= trio.current_time():
            self._finish(CANCELLED if self.started is None else self.clock.verdict(self.game.turn))

    def _finish(self, result: Result) -> None:
        if self.result is None:
            self.result = result
            self.clock = Clock()
            self.hall.unlist(self)
            self._news.append(events.Ended(result))
            if self._durable or (self.hall.journal is not None and result is not CANCELLED):
                self._unsaved = self.record()

    def _start_turn(self, seconds_used: float = 0) -> None:
        if self.terms.turn_seconds and self.game.turn is not None:
            self.clock.turn_ends = trio.current_time() + self.terms.turn_seconds - seconds_used

    def _start_grace(self, seat: Seat) -> None:
        terms = self.terms
        seconds = terms.invitation_seconds if self.started is None else terms.grace_seconds
        self.clock.away[seat.index] = trio.current_time() + seconds

    # Storing and telling.

    async def _save(self, entry: GameRecord | Played) -> None:
        self._unsaved = None
        journal = self.hall.journal
        if journal is None:
            return None
        if self._durable and self.result is not FAILED:
            return await self._insist(journal, entry)
        try:
            with trio.move_on_after(_PATIENCE_SECONDS):
                await journal.commit(entry)
        except JournalError as error:
            logger.error("game %s is not stored: %s", self.id, error)

    async def _insist(self, journal: Journal, entry: GameRecord | Played) -> None:
        """Wait for `entry` to be stored. If that is slow, say so, and stop the clocks meanwhile."""
        began = trio.current_time()
        with trio.move_on_after(_STALL_SECONDS):
            return await journal.commit(entry)
        deliver(self, [Whisper(seat, seat.player, events.Stalled()) for seat in self.seats])
        with trio.move_on_after(_LONGEST_STALL_SECONDS):
            await journal.caught_up()
            return self.clock.postpone(trio.current_time() - began)
        raise JournalError("a move could not be stored in time")

    def _tell(self) -> None:
        news, self._news = self._news, []
        self.unanswered, self._moves_told = len(self._inbox.requests), len(self.moves)
        deliver(self, news)

    async def _fail(self) -> None:
        self._news.clear()
        self.result = None  # what nobody was told of does not stand
        del self.moves[self._moves_told :]
        self._finish(FAILED)
        try:
            await self._save(self.record())
        except Exception as error:
            report_failure(logger, f"storing game {self.id}", error)
        self._tell()

    def _close(self) -> None:
        """Answer whatever is still waiting, and let go of the players."""
        self.closed.set()
        while self._inbox.requests:
            self._post(self._inbox.requests.pop(0))
        self.watchers.clear()
        for seat in self._seats:
            seat.player = None
        self._occupants, self._seats = [seat.occupant for seat in self._seats], ()
