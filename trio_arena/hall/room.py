"""A room: one game, its seats, and the requests that can be made of it.

Other tasks never touch the game. They post requests, which the task in `room_task` carries out
one by one, by the functions in `decisions`. Telling never waits, so no client can hold up a room.

    WAITING --the seats fill--> PLAYING --a result--> OVER --all are told--> CLOSED
       `----------------------cancelled----------------^
"""

import enum
import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import attrs
import trio

from trio_arena.engine.game import (
    AnyGame,
    Result,
)
from trio_arena.engine.records import GameRecord, Occupant, Played, RoomOptions
from trio_arena.engine.session import Move, Session
from trio_arena.failures import report_failure
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, Clock, Loss
from trio_arena.hall.inbox import Inbox, Request
from trio_arena.hall.journal import Journal, record_of

logger = logging.getLogger(__name__)

# A player who finds more requests than this waiting in a room waits for them, which bounds them.
_CROWDED = 16

Watcher = Callable[["Room", events.Event], None]


class NoSeat(Exception):
    """No seat can be had. The message is for the player."""


class Phase(enum.Enum):
    WAITING = enum.auto()
    PLAYING = enum.auto()
    OVER = enum.auto()
    #: The room's task has ended.
    CLOSED = enum.auto()


# Looking a member up on its enum is slow, and these are read at every move.
WAITING, PLAYING, OVER, CLOSED = Phase


class RoomHost(Protocol):
    """What a room needs of its hall."""

    journal: Journal | None
    rooms: dict[str, "Room"]
    moves: Counter[str]

    def seat_taken(self, seat: "Seat") -> None: ...
    def seat_freed(self, seat: "Seat") -> None: ...
    def unlist(self, room: "Room") -> None: ...
    def publish(self, room: "Room", event: events.Event) -> None: ...


class Decisions(Protocol):
    """The module `decisions`, which imports this one."""

    def take_seat(self, room: "Room", seat: "Seat", away_until: float) -> None: ...
    def move(self, room: "Room", seat: "Seat", player: "Player | None", action: Any) -> None: ...
    def stand_in(self, room: "Room") -> None: ...
    def leave(self, room: "Room", seat: "Seat") -> None: ...
    def drop(self, room: "Room", seat: "Seat", player: "Player") -> None: ...
    def resume(self, room: "Room", seat: "Seat", player: "Player") -> None: ...
    def finish(self, room: "Room", ending: Result | Loss) -> None: ...
    def announce(self, room: "Room", event: events.Event) -> None: ...


class PrivateEvent(NamedTuple):
    """An event for one player, who may no longer be the one in the seat."""

    seat: "Seat"
    player: "Player | None"
    event: events.Event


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
    #: The latest player to ask for the seat back, until the room has got to that request.
    returning: Player | None = None
    #: Whether it was given up while the room waited, and so belongs to the room no more.
    vacated: bool = False

    @property
    def name(self) -> str:
        return self.occupant.name

    @property
    def opponent(self) -> "Seat":
        """Whoever has the next seat."""
        seats = self.room.seats
        return seats[(self.index + 1) % len(seats)]

    @property
    def to_move(self) -> bool:
        room = self.room
        if (turn := room.game.turn) == self.index:
            return room.phase is PLAYING and turn not in room.session.forfeits
        return type(turn) is tuple and self.index in room.due

    async def act(self, action: object) -> None:
        """Ask for a move. The answer comes as `Moved` or `Refused`."""
        self.act_nowait(action)
        if self.room.unanswered > _CROWDED:
            await self.room.settle()

    def act_nowait(self, action: object) -> None:
        """Like `act`, for a parting move. It must not be repeated at a client's will."""
        room = self.room
        room.post(partial(room.decisions.move, room, self, self.player, action))

    def leave(self) -> None:
        """Give up the seat for good, which forfeits a game. An empty waiting room closes."""
        if not self.room.full and self.room.game.seats is not None:
            self.room.vacate(self)
        self.room.post(partial(self.room.decisions.leave, self.room, self))

    def forfeit(self, reason: str) -> None:
        """Lose the game by something other than its rules, unless it is over by then."""
        self.room.post(partial(self.room.decisions.finish, self.room, Loss((self.index,), reason)))

    def drop(self, player: Player) -> None:
        """`player` has lost their connection, and may be back within the grace time."""
        self.room.post(partial(self.room.decisions.drop, self.room, self, player))

    def resume(self, player: Player) -> None:
        """Give the seat to `player`, in place of whoever has it."""
        self.returning = player
        if self.room.stalled:
            player.tell(self, events.Stalled())
        self.room.post(partial(self.room.decisions.resume, self.room, self, player))


@attrs.define(eq=False, repr=False)
class Room:
    """Made by `Hall.open_room`. Other tasks may read its public attributes."""

    hall: RoomHost
    decisions: Decisions
    session: Session
    options: RoomOptions
    id: str
    code: str
    game: AnyGame = attrs.field(init=False)
    phase: Phase = WAITING
    started: float | None = None
    #: The session's result, from the moment that the room has acted on it.
    result: Result | None = None
    clock: Clock = attrs.Factory(Clock)
    #: Called with every event that all seats are told. One that raises is removed.
    watchers: list[Watcher] = attrs.Factory(list)
    #: Set when the room's task is over.
    closed: trio.Event = attrs.Factory(trio.Event)
    #: How many requests have been made and not yet answered.
    unanswered: int = 0
    # The rest, and the methods from `post` on, are for the room's own task and its seats.
    inbox: Inbox = attrs.Factory(Inbox)
    #: Whether a deadline has passed, and `decisions.run_out` has yet to judge it.
    overdue: bool = False
    durable: bool = False
    #: What must be stored before `news` is told.
    unsaved: GameRecord | Played | None = None
    #: Whether it is paused for storage just now, and its players have been told so.
    stalled: bool = False
    _seats: Sequence[Seat] = ()
    _occupants: Sequence[Occupant] = ()
    #: What has been decided, and is held back until it is stored.
    news: list[events.Event | PrivateEvent] = attrs.Factory(list)
    moves_told: int = 0

    def __attrs_post_init__(self) -> None:
        self.game = self.session.game
        if not self.session.moves:
            self.session.result = None  # what the deal has settled counts once the seats are full
        self.durable = self.options.durable and self.hall.journal is not None
        self.clock.players = (self.game.seats or 2) - len(self.session.forfeits)

    @property
    def seats(self) -> Sequence[Seat]:
        # A closed room keeps no seats, since they point back at it: with no cycle, it is freed as
        # soon as its players leave, and never waits for the garbage collector.
        return self._seats or [Seat(self, i, each, None) for i, each in enumerate(self._occupants)]

    @property
    def moves(self) -> Sequence[Move]:
        return self.session.moves

    @property
    def full(self) -> bool:
        return len(self._seats or self._occupants) == self.game.seats

    @property
    def due(self) -> tuple[int, ...]:
        """The seats whose players have yet to move. Their clocks run together."""
        if self.phase is not PLAYING or self.game.seats is None:
            return ()
        return tuple(seat for seat in self.session.due() if seat not in self.session.forfeits)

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
        self.post(partial(self.decisions.take_seat, self, seat, away_until))
        return seat

    def vacate(self, seat: Seat) -> None:
        """Free a seat of a waiting room, at once, so that nobody is matched with a leaver."""
        if seat.vacated or self.result is not None:
            return
        if len(self._seats) == 1:
            self.hall.unlist(self)
            self.end(CANCELLED)
            return
        self._seats = [each for each in self._seats if each is not seat]
        seat.vacated = True
        self.clock.close_up(seat.index)
        for index, each in enumerate(self._seats):
            each.index = index
        self.hall.seat_freed(seat)
        self.post(partial(self.decisions.announce, self, events.Unseated()))

    def hold_seats(self, occupants: Sequence[Occupant]) -> None:
        """Seat those of a stored game, with no players."""
        self._seats = [Seat(self, index, each, None) for index, each in enumerate(occupants)]

    def make_durable(self) -> None:
        """Store each move from now on. Call it with `sit`, before the first move can be made."""
        self.options = attrs.evolve(self.options, durable=True)
        self.durable = self.hall.journal is not None

    def end(self, result: Result) -> None:
        """End the game from outside its rules, unless it is over by then."""
        self.post(partial(self.decisions.finish, self, result))

    def expire_in(self, seconds: float) -> None:
        """Abort the game as idle after `seconds`, unless this is called again first."""
        self.clock.expires = trio.current_time() + seconds
        self.post(lambda: None)  # wakes the task, which then sees the new deadline

    async def settle(self) -> None:
        """Wait until every request made so far has been answered."""
        if self.unanswered:
            done = trio.Event()
            self.post(done.set)
            await done.wait()

    def record(self) -> GameRecord:
        occupants = tuple(seat.occupant for seat in self.seats)
        return record_of(self.session, self.id, self.code, self.options, occupants, self.started)

    def post(self, request: Request) -> None:
        if self.phase is CLOSED:  # there is no task any more, and nothing left to change
            request()
            self.tell()
        else:
            self.unanswered += 1
            self.inbox.send(request)

    def tell_of_stall(self) -> None:
        self.stalled = True
        for seat in self.seats:
            self._tell_one(seat, seat.player, events.Stalled())
            self._tell_one(seat, seat.returning, events.Stalled())

    def tell(self) -> None:
        news, self.news = self.news, []
        self.unanswered, self.moves_told = len(self.inbox.requests), len(self.session.moves)
        for item in news:
            if isinstance(item, PrivateEvent):
                self._tell_one(*item)
            else:
                for seat in self._seats:  # none are left in a closed room, nor any player
                    self._tell_one(seat, seat.player, item)
                self.hall.publish(self, item)
        if self.phase is PLAYING and self.game.seats is not None:
            self.session.due()  # a game with nobody to move fails now, and not at its deadline
            if self.session.forfeits and len(self.due) < len(self.session.due()):
                self.post(partial(self.decisions.stand_in, self))

    def _tell_one(self, seat: Seat, player: Player | None, event: events.Event) -> None:
        try:
            if player is not None:
                player.tell(seat, event)
        except Exception as error:
            if self.result is None:
                raise
            # The game has its result, and the other players must still hear it.
            report_failure(logger, f"{self.options.system}: telling a player in {self.code}", error)

    def close(self) -> None:
        """Answer whatever is still waiting, and let go of the players."""
        self.phase = CLOSED
        self.closed.set()
        while self.inbox.requests:
            self.post(self.inbox.requests.pop(0))
        self.watchers.clear()
        for seat in self._seats:
            seat.player = None
        self._occupants, self._seats = [seat.occupant for seat in self._seats], ()
