"""The server for a developer's own game. It is the referee's end of a bot pipe, with a matcher."""

import logging
import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

import attrs
import trio

from trio_arena.custom import wire
from trio_arena.engine.game import GameFactory, Result, RuleError
from trio_arena.engine.records import Occupant
from trio_arena.failures import report_failure
from trio_arena.games.catalog import UnknownBot
from trio_arena.hall import events
from trio_arena.hall.clock import FAILED
from trio_arena.hall.room import NoSeat, Seat
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.framing import Lines
from trio_arena.net.supervisor import Transport
from trio_arena.net.tcp import over_tcp
from trio_arena.programs import wire as pipe
from trio_arena.programs.game_loading import load_game
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.server.settings import Lineup
from trio_arena.text import BadText

logger = logging.getLogger(__name__)

# A pipe bot says nothing until it is asked, so this much silence means that no hello is coming.
_HELLO_SECONDS = 0.5


class CustomServer(ProtocolServer):
    name = "custom"
    flag_name = "game"
    usual_port = wire.PORT

    def __init__(self, context: ServerContext, new_game: GameFactory) -> None:
        super().__init__(context)
        self.new_game = new_game
        longest = max(self.limits.message_bytes, pipe.LONGEST_LINE)
        self.limits = attrs.evolve(self.limits, message_bytes=longest)

    @classmethod
    def for_lineup(cls, context: ServerContext, lineup: Lineup) -> Self:
        return cls(context, load_game(lineup.game or ""))

    @classmethod
    def join_flags(cls, lineup: Lineup) -> str:
        return f" --game {shlex.quote(lineup.game or '')}"

    def transport(self) -> Transport:
        return over_tcp(Lines)

    async def talk(self, connection: Connection) -> None:
        await _Session(self, connection).run()

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        silent = ending in (Ending.DONE, Ending.GONE, Ending.BACKLOG)
        return [] if silent else [wire.error(ending.value)]


class _Session:
    """One connection, which plays one game after another."""

    def __init__(self, server: CustomServer, connection: Connection) -> None:
        self._server = server
        self._connection = connection
        self._hello = wire.Hello()
        self._games_left = math.inf
        self._seat: Seat | None = None
        #: It outlasts a game that ends meanwhile, or a late answer would count in the next one.
        self._answer_due = False
        #: What the client did to forfeit its game.
        self._fault: str | None = None

    async def run(self) -> None:
        try:
            with trio.move_on_after(_HELLO_SECONDS) as silence:
                while not (line := await self._connection.receive()).strip():
                    pass
            if silence.cancelled_caught:
                self._enter()
            else:
                self._take(line)
            async for line in self._connection:
                if self._seat is not None:
                    await self._seat.room.settle()
                if line.strip():
                    self._take(line)
        finally:
            if self._seat is not None:
                self._seat.leave()

    def _enter(self) -> None:
        """Go to the matcher, or else say why not and close."""
        server, hello, hall = self._server, self._hello, self._server.context.hall
        if self._connection.ending is not None:
            return
        options = server.context.settings.room_options(
            server.name,
            match_key=hello.room or "",
            private=hello.room is not None,
            most_moves=server.limits.custom_moves,
        )
        occupant = Occupant(hello.name)
        self._connection.expire_in(server.limits.idle_seconds)
        try:
            if hello.opponent is None:
                self._seat = hall.find_opponent(server.new_game, options, occupant, self)
            else:
                self._seat = hall.against_bot(
                    server.new_game, options, occupant, self, hello.opponent
                )
        except (UnknownBot, NoSeat) as error:
            self._dismiss(error)
        except Exception as error:
            report_failure(logger, f"{server.name}: making a game", error)
            self._connection.close(Ending.FAILED)

    def _dismiss(self, cause: object) -> None:
        self._connection.send(wire.error(cause))
        self._connection.close()

    # From the client.

    def _take(self, line: bytes) -> None:
        seat = self._seat
        try:
            hello = wire.decode_hello(line)
        except BadText as error:
            self._dismiss(error)
            return
        if hello is not None:
            self._greet(hello)
        elif self._answer_due:
            self._answer_due = False
            if seat is None:
                self._enter()
            else:
                self._move(seat, line)
        elif seat is not None and seat.room.full:
            self._forfeit(seat, wire.OUT_OF_TURN, "no answer was due")
        else:
            self._dismiss('no answer is due; a hello starts {"type": "hello", ...')

    def _greet(self, hello: wire.Hello) -> None:
        """A hello takes effect at once, or else after the game that is being played."""
        self._hello, self._games_left = hello, hello.games or math.inf
        if self._seat is not None and not self._seat.room.full:
            self._seat.leave()
            self._seat = None
        if self._seat is None and not self._answer_due:
            self._enter()

    def _move(self, seat: Seat, line: bytes) -> None:
        with _containing_bugs(seat):
            try:
                seat.act_nowait(pipe.read_action(seat.room.game, line))  # one for each prompt
            except RuleError as error:
                self._forfeit(seat, wire.NO_ANSWER, error)

    def _forfeit(self, seat: Seat, reason: str, cause: object) -> None:
        self._fault = f"the game is forfeit: {cause}"
        seat.forfeit(reason)

    # From the room.

    def tell(self, seat: Seat, event: events.Event) -> None:
        if seat is not self._seat:
            return
        match event:
            case events.Moved():
                self._prompt(seat)
            case events.Started():
                self._connection.expire_in(math.inf)
                self._games_left -= 1
                seed = self._server.context.hall.ids.seed()
                opponent = seat.opponent.name
                self._connection.send(
                    pipe.start(seat.room.game, seat.index, seed, opponent=opponent)
                )
                self._prompt(seat)
            case events.Refused(error) if seat.room.result is None:
                self._forfeit(seat, wire.ILLEGAL_MOVE, error)
            case events.Ended(result):
                self._tell_result(seat, result)
                self._go_on(seat, result)

    def _prompt(self, seat: Seat) -> None:
        game = seat.room.game
        if seat.to_move:
            self._connection.send(
                pipe.prompt(game, game.view(seat.index), seat.room.options.turn_seconds or None)
            )
            self._answer_due = True

    def _tell_result(self, seat: Seat, result: Result) -> None:
        game, verdict = seat.room.game, result.verdict(seat.index)
        message = pipe.end(verdict, reason=result.reason)
        if not result.aborted:
            with _containing_bugs(seat):
                view = game.view_to_json(game.view(seat.index))
                message = pipe.end(verdict, reason=result.reason, view=view)
        self._connection.send(message)

    def _go_on(self, seat: Seat, result: Result) -> None:
        self._seat = None
        self._connection.expire_in(self._server.limits.idle_seconds)
        if self._fault is not None:
            self._dismiss(self._fault)  # a referee would restart it, which only its owner can do
        elif result.aborted:
            self._dismiss("the game failed; the server's log says why")
        elif not self._games_left:
            self._connection.close()
        elif not self._answer_due and seat.index == 0:
            # Watchers hear after both seats, so two who meet again swap the first move.
            seat.room.watchers.append(lambda room, event: self._enter())
        elif not self._answer_due:
            self._enter()


@contextmanager
def _containing_bugs(seat: Seat) -> Iterator[None]:
    """For calls into the game that the room's own error boundary does not cover."""
    try:
        yield
    except Exception as error:
        report_failure(logger, f"{seat.room.options.system}: room {seat.room.code}", error)
        seat.room.end(FAILED)


SERVER = CustomServer
