"""The hall: every room in the process, each with a task in the hall's nursery."""

import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager

import attrs
import trio

from trio_arena.engine.bot import Think
from trio_arena.engine.game import AnyGame, GameFactory
from trio_arena.engine.options import GameMaker
from trio_arena.engine.records import GameRecord, JournalError, Occupant, RoomOptions
from trio_arena.engine.session import Session
from trio_arena.failures import report_failure
from trio_arena.hall import events
from trio_arena.hall.bot_seats import BotSeats
from trio_arena.hall.bots import BotOpener, in_threads
from trio_arena.hall.clock import CANCELLED
from trio_arena.hall.ids import Ids, hash_token
from trio_arena.hall.journal import Journal, rebuild
from trio_arena.hall.room import NoSeat, Player, Room, Seat, Watcher
from trio_arena.hall.tokens import TokenIndex
from trio_arena.hall.waiting import WaitingRooms
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background

logger = logging.getLogger(__name__)

_COMINGS_AND_GOINGS = frozenset({events.Away, events.Resumed, events.Unseated})


class Hall:
    """Made by `open_hall`. Only recovery awaits, so every other step is atomic."""

    def __init__(
        self,
        nursery: trio.Nursery,
        limits: Limits,
        journal: Journal | None,
        ids: Ids,
        think: Think,
        log: Callable[[str], None],
    ) -> None:
        self.journal = journal
        self.ids = ids
        #: The rooms whose games are not over, by code, oldest first.
        self.rooms: dict[str, Room] = {}
        #: Called with every event that all the seats of any room are told.
        self.watchers: list[Watcher] = []
        #: Moves made, by system.
        self.moves = Counter[str]()
        self.think = think
        self.bots = BotSeats(nursery, limits.bot_seats, ids, think)
        self._nursery = nursery
        self._log = log
        self._waiting = WaitingRooms()
        self._tokens = TokenIndex()
        self._tracing = trio.Lock()

    @property
    def bot_seats(self) -> int:
        """How many seats bots hold."""
        return self.bots.taken

    def open_room(self, game: AnyGame, options: RoomOptions, code: str = "") -> Room:
        """Open an empty room and start its task. The caller seats someone before it next awaits."""
        if game.most_moves is not None:
            options = attrs.evolve(options, most_moves=game.most_moves)
        session = Session(game, options.most_moves)
        room = Room(self, session, options, self.ids.game_id(), self._free_code(code))
        self._start(room)
        return room

    def new_game(self, new_game: GameFactory) -> AnyGame:
        """Make a game for a room, with a secret seed."""
        return new_game(self.ids.game_seed()) if isinstance(new_game, GameMaker) else new_game()

    def longest_waiting(self, system: str, *, or_deserted: bool = False) -> Room | None:
        """The oldest room that waits for any stranger. See `WaitingRooms.oldest`."""
        return self._waiting.oldest(system, "", or_deserted=or_deserted)

    def join(self, room: Room, occupant: Occupant, player: Player) -> Seat:
        """Like `Room.sit`, but in a public room, someone who is away gives up their seat."""
        if room.held and not room.options.private and (awaited := room.awaited):
            room.vacate(awaited[0])
        return room.sit(occupant, player)

    def find_opponent(
        self, new_game: GameFactory, options: RoomOptions, occupant: Occupant, player: Player
    ) -> Seat:
        """Seat `player` opposite whoever has waited longest with the same key, or to wait."""
        room = self._waiting.oldest(options.system, options.match_key, or_deserted=True)
        return self.join(room or self.open_room(self.new_game(new_game), options), occupant, player)

    def against_bot(
        self,
        new_game: GameFactory,
        options: RoomOptions,
        occupant: Occupant,
        player: Player,
        bot: str,
    ) -> Seat:
        """Seat `player` first, and a built-in bot in each other seat. Raises as `add_bots` does."""
        game = self.new_game(new_game)
        hired = self.bots.hire(new_game, [bot] * ((game.seats or 2) - 1), options)
        seat = self.open_room(game, options).sit(occupant, player)
        for each in hired:
            self.bots.seat_hired(seat.room, each)
        return seat

    def add_bots(self, room: Room, new_game: GameFactory, bot: str) -> None:
        """Fill a waiting room with a built-in bot. Raises `UnknownBot` or `NoSeat`.

        In a public room, they also take the seats of those who are away.
        """
        self._check_open(room)
        if (awaited := room.awaited) and room.options.private:
            raise NoSeat(f"wait for {awaited[0].name}, who is away")
        empty = (room.game.seats or 0) - len(room.seats) + len(awaited)
        hired = self.bots.hire(new_game, [bot] * empty, room.options)
        for seat in awaited:
            room.vacate(seat)
        for each in hired:
            self.bots.seat_hired(room, each)

    def seat_outside_bot(self, room: Room, name: str, opener: BotOpener) -> Seat:
        """Give the next seat to a bot that `opener` starts and stops. Raises `NoSeat`.

        Fill the room before the next await. If the bot fails, it forfeits.
        It is not brought back by recovery or for a rematch.
        """
        self._check_open(room)
        self.bots.claim(1)
        return self.bots.seat(room, Occupant(name), opener)

    def between_bots(
        self, new_game: GameFactory, options: RoomOptions, bots: Sequence[str]
    ) -> Room:
        """Start a game of built-in bots. Raises `UnknownBot` or `NoSeat`.

        The last of `bots` takes any seats that are left.
        """
        game = self.new_game(new_game)
        names = [*bots, *[bots[-1]] * ((game.seats or 0) - len(bots))]
        hired = self.bots.hire(new_game, names, options)
        room = self.open_room(game, options)
        for bot in hired:
            self.bots.seat_hired(room, bot)
        return room

    def open_again(
        self, finished: Room, new_game: GameFactory, seating: Sequence[tuple[int, Player | None]]
    ) -> Room:
        """Start a new game for the occupants of `finished`, under its code. Raises `NoSeat`.

        `seating` gives, for each new seat, the old seat of its occupant and its player.
        """
        occupants = [finished.seats[index].occupant for index, _ in seating]
        options = attrs.evolve(finished.options, match_key=None)
        game = self.new_game(new_game)
        bots = iter(self.bots.hire(new_game, [each.bot for each in occupants if each.bot], options))
        room = self.open_room(game, options, finished.code)
        for occupant, (_, player) in zip(occupants, seating, strict=True):
            if occupant.bot:
                self.bots.seat_hired(room, next(bots))
            else:
                room.sit(occupant, player)
        return room

    def start_task(self, task: Callable[[], Awaitable[None]]) -> None:
        """Run a task that outlasts its caller, at most until the hall closes. It must not raise."""
        self._nursery.start_soon(task)

    async def recover(self, system: str, port: int, *games: GameFactory) -> None:
        """Reopen those of `games` that a stopped server left unfinished on `port`."""
        if self.journal is not None:
            self._reopen(await self.journal.recover(system, port), games)

    def seat_with(self, token_hash: str) -> Seat | None:
        """Like `find_seat`, among the games of every system that are in memory."""
        return self._tokens.get(token_hash)

    async def find_seat(self, system: str, token: str, *games: GameFactory) -> Seat | None:
        """The seat that `token` takes back, in a game of `system` that goes on or has just ended.

        Raises `JournalError` if storage cannot say just now.
        """
        token_hash = hash_token(token)
        self._tokens.forget_old_results()
        if self._tokens.get(token_hash) is None and self.journal is not None:
            async with self._tracing:
                done, refusals = trio.Event(), list[JournalError]()
                self._nursery.start_soon(
                    self._trace, self.journal, system, token_hash, games, done, refusals
                )
                await done.wait()
            if refusals:
                raise refusals[0]
        seat = self._tokens.get(token_hash)
        return seat if seat is not None and seat.room.options.system == system else None

    async def _trace(
        self,
        journal: Journal,
        system: str,
        token_hash: str,
        games: Sequence[GameFactory],
        done: trio.Event,
        refusals: list[JournalError],
    ) -> None:
        """A task of its own, so that games handed over are reopened even if the asker has left."""
        try:
            if self._tokens.get(token_hash) is None:
                records = await journal.trace(system, token_hash)
                if self._tokens.get(token_hash) is None:
                    self._reopen(records, games)
        except JournalError as error:
            refusals.append(error)
        except Exception as error:
            report_failure(logger, f"{system}: looking for a stored game", error)
        done.set()

    # What rooms call.

    def seat_taken(self, seat: Seat) -> None:
        room = seat.room
        self._tokens.add(seat)
        if room.full:
            self._waiting.discard(room)
        else:
            self._waiting.add(room)

    def seat_freed(self, seat: Seat) -> None:
        self._tokens.discard(seat)

    def unlist(self, room: Room) -> None:
        if self.rooms.get(room.code) is room:
            del self.rooms[room.code]
            self._waiting.discard(room)
            self._tokens.keep_result(room)

    def publish(self, room: Room, event: events.Event) -> None:
        if type(event) in _COMINGS_AND_GOINGS and not room.full and room.code in self.rooms:
            self._waiting.add(room)
        if type(event) is not events.Moved and (line := _describe(room, event)):
            try:
                self._log(f"{room.options.system}: game {room.id} {line}")
            except Exception as error:
                report_failure(logger, "logging a game", error)
        if not (room.watchers or self.watchers):
            return
        for watchers in (room.watchers, self.watchers):
            for watcher in tuple(watchers):
                try:
                    watcher(room, event)
                except Exception as error:
                    report_failure(logger, f"a watcher of room {room.code}", error)
                    watchers.remove(watcher)

    def _start(self, room: Room) -> None:
        self.rooms[room.code] = room
        self._nursery.start_soon(room.task.run, name=f"room {room.code}")

    def _free_code(self, wish: str = "") -> str:
        code = wish or self.ids.room_code()
        while code in self.rooms:
            code = self.ids.room_code()
        return code

    def _check_open(self, room: Room) -> None:
        if room.full or self.rooms.get(room.code) is not room:
            raise NoSeat("that room is full")

    def _reopen(self, records: Iterable[GameRecord], games: Sequence[GameFactory]) -> None:
        for record in records:
            try:
                new_game, session = rebuild(record, games)
                bots = [
                    self.bots.make(new_game, each.bot, record.options)
                    if each.bot and index not in session.forfeits
                    else None
                    for index, each in enumerate(record.players)
                ]
            except Exception as error:  # the game's own code runs, and may have changed
                what = f"rebuilding game {record.id}, which stays stored,"
                report_failure(logger, what, error)
                continue
            room = Room(self, session, record.options, record.id, self._free_code(record.code))
            room.restore(record)
            for seat in room.seats:
                self.seat_taken(seat)
            if record.result is not None:
                self._tokens.keep_result(room)
                continue
            self._start(room)
            logger.info("%s: room %s is recovered", room.options.system, room.code)
            for seat, bot in zip(room.seats, bots, strict=True):
                if bot:
                    self.bots.resume(seat, bot)


def _describe(room: Room, event: events.Event) -> str | None:
    if isinstance(event, events.Started):
        begins = "starts" if room.full else "opens"  # to whoever else may come
        return f"{begins}: {' against '.join([seat.name for seat in room.seats])}"
    if isinstance(event, events.Ended) and event.result is not CANCELLED:
        return f"ends: {event.result.describe([seat.name for seat in room.seats])}"
    return None


@asynccontextmanager
async def open_hall(
    limits: Limits | None = None,
    *,
    journal: Journal | None = None,
    ids: Ids | None = None,
    think: Think | None = None,
    log: Callable[[str], None] | None = None,
) -> AsyncIterator[Hall]:
    """Run a hall for the length of the block.

    Leaving it cancels the rooms without a result, so durable games stay resumable.
    """
    async with background() as nursery:
        limits = limits or Limits()
        think = think or in_threads(limits.bot_seats)
        yield Hall(nursery, limits, journal, ids or Ids(), think, log or logger.info)
