"""The Warfare server: commands become actions on the field, and a room's events become lines."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Self

import trio

from trio_arena.console.running import Failure
from trio_arena.engine.game import RuleError
from trio_arena.engine.records import Occupant
from trio_arena.games.warfare import AlreadyDead, Died, Joined, Warfare
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, FAILED
from trio_arena.hall.room import Room, Seat
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.framing import Lines
from trio_arena.net.supervisor import Transport
from trio_arena.net.tcp import over_tcp
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.server.settings import Lineup
from trio_arena.text import BadText
from trio_arena.warfare import wire
from trio_arena.warfare.field import Field, game_in
from trio_arena.warfare.server_bots import ServerBot

MIN_PLAYERS = 2
#: Everyone is sent the whole scoreboard, so the cost of a game is the square of this.
MAX_PLAYERS = 2000

# A long scoreboard is work for the server, so whoever asks for one is slowed in proportion.
_SECONDS_PER_ROW = 50e-6
_SHORT_SCOREBOARD = 100
# Each shot at the dead is a move to keep, so whoever fires very many is slowed too.
_SECONDS_PER_MISS = 0.1
_FREE_MISSES = 1000


class WarfareServer(ProtocolServer):
    """Hosts one game, or one after another if `forever`. Its `talk` works without `serve`."""

    name = Warfare.name
    usual_port = wire.PORT
    in_browser = True

    def __init__(
        self,
        context: ServerContext,
        *,
        forever: bool = False,
        min_players: int = MIN_PLAYERS,
        max_players: int = MAX_PLAYERS,
    ) -> None:
        super().__init__(context)
        self.field = Field(
            context.hall,
            partial(Warfare, min_players, max_players),
            idle_seconds=self.limits.idle_seconds,
            forever=forever,
        )
        self._bot_names = map("bot-{}".format, count(1))

    @classmethod
    def for_lineup(cls, context: ServerContext, lineup: Lineup) -> Self:
        return cls(context, forever=True)

    def transport(self) -> Transport:
        return over_tcp(Lines)

    async def talk(self, connection: Connection) -> None:
        await _Session(self.field, connection).run()

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        lines = [] if ending is Ending.DONE else [ending.value]
        if ending is Ending.STOPPING and self.field.closed.is_set() and self.field.room:
            lines = _last_lines(self.field.room)  # for those who watched without logging in
        return [line.encode() for line in (*lines, wire.QUIT)]

    async def run(self, ready: Callable[[], None]) -> None:
        ready()
        await self.field.closed.wait()
        if self.field.room is not None and self.field.room.result is FAILED:
            raise Failure("the game failed")

    def add_bots(self, nursery: trio.Nursery, number: int) -> None:
        """Send slow bots into the common game, or raise `NoSeat` and send none.

        Each is a task in `nursery` that never raises, and ends when it dies or the game does.
        """
        if number < 1:
            raise ValueError("the number of bots must be at least 1")
        self.context.hall.claim_bot_seats(number)
        for _ in range(number):
            bot = ServerBot(self.context.hall, self.field, self.limits.idle_seconds)
            nursery.start_soon(bot.play, self._bot_names)


class _Session:
    """One connection, which plays at most one game."""

    def __init__(self, field: Field, connection: Connection) -> None:
        self._field = field
        self._connection = connection
        self._logged_in = False
        self._misses = 0

    async def run(self) -> None:
        try:
            async for line in self._connection:
                command = wire.read_command(line)
                if command.verb and self._logged_in:
                    await self._play(command)
                elif command.verb == "login" and command.name:
                    await self._log_in(command.name)
                elif command.verb:
                    self._send(wire.HELP)
            if self._logged_in:  # a client that has only stopped sending is still owed answers
                await self._field.seat_of(self).room.settle()
        finally:
            self._field.leave(self)

    # From the client.

    async def _log_in(self, name: str) -> None:
        try:
            await self._field.enter(Occupant(wire.check_player_name(name)), self)
        except (BadText, RuleError) as error:
            self._send(str(error))
            self._connection.close()

    async def _play(self, command: wire.Command) -> None:
        room = self._field.seat_of(self).room
        self._limit_idling(room)
        if command.verb == "shoot" and command.name:
            await self._field.shoot(self, command.name)
            if self._misses > _FREE_MISSES:
                await trio.sleep(_SECONDS_PER_MISS)
            return
        await room.settle()  # so that answers keep the order of their commands
        if command != wire.Command("players"):
            self._send(wire.HELP)
            return
        rows = _scoreboard(room)
        self._send(*rows)
        if len(rows) > _SHORT_SCOREBOARD:
            await trio.sleep(len(rows) * _SECONDS_PER_ROW)

    def _limit_idling(self, room: Room) -> None:
        # From the first kill on, it is the game that has a deadline.
        waiting = not game_in(room).kills
        self._connection.expire_in(self._connection.limits.idle_seconds if waiting else math.inf)

    # From the room.

    def tell(self, seat: Seat, event: events.Event) -> None:
        # Every player is told of every move, and `isinstance` is quicker than `match`.
        if isinstance(event, events.Moved):
            if event.seat == seat.index:
                self._tell_own_move(seat, event)
            if event.outcome and isinstance(event.outcome[0], Died) and self._logged_in:
                self._limit_idling(seat.room)
                self._send(wire.describe(event.outcome[0]))
        elif not self._logged_in:
            return
        elif isinstance(event, events.Refused):
            self._send(str(event.error))
        elif isinstance(event, events.Ended) and event.result is not CANCELLED:
            self._send(*_last_lines(seat.room))
            self._connection.close()

    def _tell_own_move(self, seat: Seat, event: events.Moved) -> None:
        match event.outcome:
            case [Joined()] if not self._logged_in:
                self._logged_in = True
                self._limit_idling(seat.room)
                self._send(wire.WELCOME, *_scoreboard(seat.room))
            case [AlreadyDead() as miss]:
                self._misses += 1
                self._send(wire.describe(miss))

    def _send(self, *lines: str) -> None:
        self._connection.send(*map(str.encode, lines))


def _scoreboard(room: Room) -> list[str]:
    return str(room.game).split("\n")


def _last_lines(room: Room) -> list[str]:
    if room.result is None or room.result is FAILED:
        return [Ending.FAILED.value]
    winner = None if room.result.winner is None else room.seats[room.result.winner].name
    return [wire.FINISHED, wire.name_winner(winner), *_scoreboard(room)]


SERVER = WarfareServer
