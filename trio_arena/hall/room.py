"""A room: one game, its seats, and the requests that can be made of it.

Players never touch the game. They make requests, which `RoomTask` carries out one by one, by the
decisions at the end of `Room`. Telling never waits, so no client can hold up a room.

    WAITING --all are there---> PLAYING --a result--> OVER --all are told--> CLOSED
       `----------------------cancelled----------------^
"""

import enum
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import attrs
import trio

from trio_arena.engine.game import (
    AnyGame,
    GameOver,
    NotYourTurn,
    Result,
    RuleError,
)
from trio_arena.engine.records import GameRecord, Occupant, Played, RoomOptions
from trio_arena.engine.session import Move, Session
from trio_arena.failures import report_failure
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, FAILED, Clock, Loss
from trio_arena.hall.inbox import Request
from trio_arena.hall.journal import Entry, Journal, record_of
from trio_arena.hall.room_task import RoomTask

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
        if self.room.task.unanswered > _CROWDED:
            await self.room.settle()

    def act_nowait(self, action: object) -> None:
        """Like `act`, for a caller that lets the room settle before it asks again."""
        room = self.room
        if room.phase is PLAYING and not room.task.unanswered:
            room.task.carry_out(room._move, self, self.player, action)
        else:
            room.post(partial(room._move, self, self.player, action))

    def leave(self, last_move: object = None) -> None:
        """Give up the seat for good, which forfeits a game. An empty waiting room closes."""
        if last_move is not None:
            self.room.post(partial(self.room._move, self, self.player, last_move))
        if not self.room.full and self.room.game.seats is not None:
            self.room.vacate(self)
        self.room.post(partial(self.room._leave, self))

    def forfeit(self, reason: str) -> None:
        """Lose the game by something other than its rules, unless it is over by then."""
        self.room.post(partial(self.room._finish, Loss((self.index,), reason)))

    def drop(self, player: Player) -> None:
        """`player` has lost their connection, and may be back within the grace time."""
        self.room.post(partial(self.room._drop, self, player))

    def resume(self, player: Player) -> None:
        """Give the seat to `player`, in place of whoever has it."""
        self.returning = player
        if self.room.task.stalled:
            player.tell(self, events.Stalled())
        self.room.post(partial(self.room._resume, self, player))
        if self.room.held:
            self.room.post(self.room._release)

    def step_away(self) -> None:
        """The player stays connected but is not looking at a waiting room, until `resume`."""
        self.room.post(partial(self.room._step_away, self))


@attrs.define(eq=False, repr=False)
class Room:
    """Made by `Hall.open_room`. Other tasks may read its public attributes."""

    hall: RoomHost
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
    task: RoomTask = attrs.field(init=False)
    # The rest, and the methods from `post` on, are for the room's own task and its seats.
    durable: bool = False
    #: What a decision wants stored before `news` is told.
    unsaved: Entry | None = None
    #: Whether every seat is taken, but the game waits for somebody who is away.
    held: bool = False
    _seats: Sequence[Seat] = ()
    _occupants: Sequence[Occupant] = ()
    #: What has been decided, and is held back until it is stored.
    news: list[events.Event | PrivateEvent] = attrs.Factory(list)
    moves_told: int = 0

    def __attrs_post_init__(self) -> None:
        self.game, self.task = self.session.game, RoomTask(self, self.hall.journal)
        if not self.session.moves:
            self.session.result = None  # what the deal has settled counts once the seats are full
        self.durable = self.options.durable and self.hall.journal is not None
        self.clock.playing = tuple(range(self.game.seats or 2))
        self.clock.retire(self.session.forfeits)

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
        """Whether all are there, so that the game has begun or is about to."""
        return len(self._seats or self._occupants) == self.game.seats and not self.held

    @property
    def awaited(self) -> list[Seat]:
        """The seats without whose players the game cannot begin, longest away first."""
        away = (self._seats[index] for index in self.clock.away)
        return [seat for seat in away if seat.occupant.awaited and seat.returning is None]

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
        if self.full or self.held or self.code not in self.hall.rooms:
            raise NoSeat("that room is full")
        seat = Seat(self, len(self._seats), occupant, player)
        self._seats = [*self._seats, seat]  # a new list, as the old one may be being told
        self.held = self.full and bool(self.awaited)
        self.hall.seat_taken(seat)
        if self.full:
            self.tell_at_once(events.Filled())
        self.post(partial(self._take_seat, seat, away_until))
        return seat

    def vacate(self, seat: Seat) -> None:
        """Free a seat of a waiting room, at once, so that nobody is matched with a leaver."""
        if seat.vacated or self.result is not None:
            return
        if all(each is seat or each.occupant.bot for each in self._seats):
            self.hall.unlist(self)
            self.end(CANCELLED)
            return
        self._seats = [each for each in self._seats if each is not seat]
        seat.vacated, self.held = True, False
        self.clock.close_up(seat.index)
        for index, each in enumerate(self._seats):
            each.index = index
        self.hall.seat_freed(seat)
        self.post(partial(self._announce, events.Unseated()))

    def hold_seats(self, occupants: Sequence[Occupant]) -> None:
        """Seat those of a stored game, with no players."""
        self._seats = [Seat(self, index, each, None) for index, each in enumerate(occupants)]

    def make_durable(self) -> None:
        """Store each move from now on. Call it with `sit`, before the first move can be made."""
        self.options = attrs.evolve(self.options, durable=True)
        self.durable = self.hall.journal is not None

    def end(self, result: Result) -> None:
        """End the game from outside its rules, unless it is over by then."""
        self.post(partial(self._finish, result))

    def expire_in(self, seconds: float) -> None:
        """Abort the game as idle after `seconds`, unless this is called again first."""
        self.clock.expires = trio.current_time() + seconds
        self.post(lambda: None)  # wakes the task, which then sees the new deadline

    async def settle(self) -> None:
        """Wait until every request made so far has been answered."""
        if self.task.unanswered:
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
            self.task.post(request)

    def tell_at_once(self, event: events.Event) -> None:
        """Tell the players something that does not wait for storage."""
        for seat in self.seats:
            self._tell_one(seat, seat.player, event)
            self._tell_one(seat, seat.returning, event)

    def tell(self) -> None:
        news, self.news = self.news, []
        self.moves_told = len(self.session.moves)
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
                self.post(self._stand_in)

    def _tell_one(self, seat: Seat, player: Player | None, event: events.Event) -> None:
        try:
            if player is not None:
                player.tell(seat, event)
        except Exception as error:
            if self.result is None:
                raise
            # The game has its result, and the other players must still hear it.
            report_failure(logger, f"{self.options.system}: telling a player in {self.code}", error)

    def close(self, unanswered: Iterable[Request] = ()) -> None:
        """Answer whatever is still waiting, and let go of the players."""
        self.phase = CLOSED
        self.closed.set()
        for request in unanswered:
            self.post(request)
        self.watchers.clear()
        for seat in self._seats:
            seat.player = None
        self._occupants, self._seats = [seat.occupant for seat in self._seats], ()

    # The decisions. Each only changes the room, notes what is to be stored and adds to the news.
    # None waits.

    def _take_seat(self, seat: Seat, away_until: float) -> None:
        if self.result is not None or seat.vacated:
            return
        self.news.append(events.Seated(seat.index))
        if seat.player is None:
            self.clock.away[seat.index] = away_until
        last = self.game.seats == seat.index + 1 and not self.held
        if self.phase is WAITING and (last or self.game.seats is None):
            self._begin()
        elif self.durable:
            self.unsaved = self.record()

    def _release(self) -> None:
        if self.held and not self.awaited and self.result is None:
            self.held = False
            self.hall.seat_taken(self._seats[-1])
            self.tell_at_once(events.Filled())
            self._begin()

    def _begin(self) -> None:
        self.phase, self.started = PLAYING, time.time()
        self._start_turn()
        for index, until in self.clock.away.items():
            self.clock.away[index] = min(until, trio.current_time() + self.options.grace_seconds)
        self.news.append(events.Started())
        if self.game.result is not None:
            self._finish(self.game.result)
        elif self.durable:
            self.unsaved = self.record()

    def _move(self, seat: Seat, player: Player | None, action: Any) -> None:
        try:
            if self.phase is not PLAYING:
                raise GameOver if self.result else NotYourTurn("the game has not started")
            if seat.index in self.session.forfeits:
                raise NotYourTurn("you have forfeited")
            self._play(seat.index, action)
        except RuleError as error:
            self.news.append(PrivateEvent(seat, player, events.Refused(error)))

    def _stand_in(self) -> None:
        if (made := self.session.stand_in()) is not None:
            self._play(*made)

    def _play(self, seat: int, action: Any) -> None:
        session = self.session
        outcome = session.move(seat, action)
        if self.durable:
            self.unsaved = Played(self.id, len(session.moves) - 1, session.moves[-1])
        self.hall.moves[self.options.system] += 1
        if type(self.game.turn) is tuple and session.mid_step:
            self.news.append(events.Chosen(seat))
            return
        self.news.append(events.Moved(seat, action, outcome))
        if session.result is None:
            self._start_turn()
        else:
            self._finish(session.result)

    def _leave(self, seat: Seat) -> None:
        seat.player = None
        if self.game.seats is not None and not seat.vacated:
            self._finish(Loss((seat.index,), "left"))

    def _drop(self, seat: Seat, player: Player) -> None:
        if seat.player is player and self.result is None and not seat.vacated:
            seat.player = None
            self._start_grace(seat)
            self.news.append(events.Away(seat.index))

    def _step_away(self, seat: Seat) -> None:
        # Not once the seats are taken, or two tabs of one window could never both be here.
        if not (self.full or self.held or seat.vacated or seat.index in self.clock.away):
            self.clock.away[seat.index] = math.inf
            self.news.append(events.Away(seat.index))

    def _resume(self, seat: Seat, player: Player) -> None:
        if seat.returning is player:
            seat.returning = None
        if (
            self.phase is PLAYING
            and self.clock.away.get(seat.index, math.inf) < trio.current_time()
        ):
            # Their grace is over. The game was only kept for others, who were away as well.
            self._finish(self.clock.absence(seat.index))
        if self.result is not None:
            self.news.append(PrivateEvent(seat, player, events.Resumed(seat.index)))
            return
        if seat.vacated:
            self.news.append(PrivateEvent(seat, player, events.Ended(CANCELLED)))
            return
        if seat.player not in (None, player):
            self.news.append(PrivateEvent(seat, seat.player, events.Replaced()))
        seat.player = player
        self.clock.away.pop(seat.index, None)
        self.news.append(events.Resumed(seat.index))

    def run_out(self) -> None:
        if self.clock.deadline() > trio.current_time():
            return
        if self.phase is not WAITING:
            self._finish(self.clock.verdict(None if self.game.seats is None else self.due))
        elif self.clock.away and self.clock.expires > trio.current_time() and not self.full:
            self.vacate(self.seats[min(self.clock.away, key=self.clock.away.__getitem__)])
        else:
            self._finish(CANCELLED)

    def _finish(self, ending: Result | Loss) -> None:
        if self.result is not None:
            return
        session = self.session
        if isinstance(ending, Loss):
            losers = session.forfeit(ending.seats, ending.reason)
            if session.result is None:
                self.clock.retire(ending.seats)
                for seat in losers:
                    self._announce(events.Forfeited(seat, ending.reason))
        else:
            session.end(ending)
        if (result := session.result) is not None:
            self.phase, self.result, self.clock = OVER, result, Clock()
            self.hall.unlist(self)
            self.news.append(events.Ended(result))
            if self.durable or (self.hall.journal is not None and result is not CANCELLED):
                self.unsaved = self.record()

    def _announce(self, event: events.Event) -> None:
        """Tell of a change that is no move, once it is stored."""
        if self.result is None:
            self.news.append(event)
            if self.durable:
                self.unsaved = self.record()

    def _start_turn(self, seconds_used: float = 0) -> None:
        if self.options.turn_seconds and self.game.turn is not None:
            self.clock.turn_ends = trio.current_time() + self.options.turn_seconds - seconds_used

    def _start_grace(self, seat: Seat) -> None:
        options = self.options
        seconds = options.invitation_seconds if self.phase is WAITING else options.grace_seconds
        if self.game.seats is None or seat.index in self.clock.playing:
            self.clock.away[seat.index] = trio.current_time() + seconds

    def fail(self, error: Exception) -> None:
        report_failure(logger, f"{self.options.system}: room {self.code}", error)
        self.news.clear()
        self.result = self.session.result = None  # what nobody was told of does not stand
        del self.session.moves[self.moves_told :]
        self._finish(FAILED)

    def restore(self, record: GameRecord) -> None:
        """Take up a stored game that the session has replayed. Every person starts as away."""
        self.started, self.result = record.started, record.result
        self.moves_told = len(self.moves)
        self.hold_seats(record.players)
        if self.result is not None:
            self.close()
            return
        awaited = any(each.awaited for each in record.players)
        self.held = self.full and awaited and record.started is None
        if self.full:
            self.phase, self.started = PLAYING, self.started or time.time()
            self._start_turn(record.seconds_used)
            if self.session.forfeits:
                self.post(self._stand_in)
        for seat in self.seats:
            if seat.occupant.bot is None:
                self._start_grace(seat)
