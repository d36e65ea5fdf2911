"""One client of the hosted server: its lines become requests, and a room's events messages."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

import attrs
import trio

from trio_arena.custom import wire
from trio_arena.custom.lobby import SYSTEM, Lobby, NoRoom
from trio_arena.custom.state import encode_state, moves_made_by, seconds_left
from trio_arena.engine.bot import setup_due
from trio_arena.engine.game import AnyGame, NotYourTurn, Result, RuleError
from trio_arena.engine.options import BadOption, maker_of
from trio_arena.engine.records import JournalError
from trio_arena.engine.session import RESIGNED
from trio_arena.failures import report_failure
from trio_arena.games.catalog import UnknownBot, default_bot
from trio_arena.hall import events
from trio_arena.hall.clock import ABANDONED, CANCELLED, FAILED
from trio_arena.hall.rematch import Answer
from trio_arena.hall.room import WAITING, NoSeat, Seat
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.tcp import StreamConnection
from trio_arena.referee import wire as pipe
from trio_arena.text import BadText, json_object

logger = logging.getLogger(__name__)

#: A pipe bot says nothing until it is asked, so this much silence means that no hello is coming.
HELLO_SECONDS = 0.5
# A page on a slow line must not be taken for one.
_WEBSOCKET_HELLO_SECONDS = 3
_BOT_PAUSE_SECONDS = 0.4


class HostedPlayer:
    """One connection, which plays one game after another."""

    def __init__(self, lobby: Lobby, connection: Connection) -> None:
        self._lobby = lobby
        self._hall = lobby.context.hall
        self._connection = connection
        self._on_websocket = not isinstance(connection, StreamConnection)
        #: The hello that the present seat was taken under, and the latest one.
        self._asked = self._hello = wire.Hello()
        self._games_left = math.inf
        #: It is kept after the game only by a client that stays for a rematch.
        self._seat: Seat | None = None
        self._token: str | None = None
        #: It outlasts a game that ends meanwhile, or a late answer would count in the next one.
        self._answer_due = False
        #: What the client did to forfeit its game.
        self._fault: str | None = None
        self._seed = 0
        self._drawer: AnyGame | None = None
        self._rematch: list[Answer] | None = None

    async def run(self) -> None:
        patience = _WEBSOCKET_HELLO_SECONDS if self._on_websocket else HELLO_SECONDS
        try:
            with trio.move_on_after(patience) as silence:
                while not (line := await self._connection.receive()).strip():
                    pass
            if silence.cancelled_caught:
                self._enter()
            else:
                await self._take(line)
            async for line in self._connection:
                if self._seat is not None:
                    await self._seat.room.settle()
                if line.strip():
                    await self._take(line)
            if self._seat is not None:
                # A client that has closed only its own side still reads how its last move did.
                self._games_left = 0
                await self._seat.room.settle()
        except JournalError:
            self._dismiss("the server cannot look for that game just now", wire.STOPPING)
        finally:
            idled = self._connection.scope.cancel_called and self._connection.ending is None
            if self._seat is not None and self._token is not None and not idled:
                self._seat.drop(self)
                self._lobby.rematches.leave(self._seat, self)
            else:
                self._give_up_seat()

    def _enter(self) -> None:
        """Find the seat that the latest hello asks for, or else say why not and close."""
        if self._connection.ending is not None:
            return
        hello = self._asked = self._hello
        self._token = self._hall.ids.token() if hello.token else None
        pause = _BOT_PAUSE_SECONDS if hello.scenes and self._on_websocket else 0
        try:
            if hello.token and hello.join is None:
                self._lobby.context.occupancy.make_space(self._connection.address_key)
            self.take_seat(self._lobby.seat(hello, self, self._token, pause))
        except (UnknownBot, NoSeat, BadOption) as error:
            self._dismiss(error, wire.NO_ROOM if isinstance(error, NoRoom) else wire.REFUSED)
        except Exception as error:
            report_failure(logger, f"{SYSTEM}: making a game", error)
            self._connection.close(Ending.FAILED)

    def take_seat(self, seat: Seat) -> None:
        self._seat, self._answer_due, self._drawer, self._rematch = seat, False, None, None
        if self._token is not None:  # without one, the seat ends with the connection
            self._lobby.context.occupancy.add(seat.room, self._connection.address_key)
        self._limit_idling()

    def _give_up_seat(self) -> None:
        seat, self._seat = self._seat, None
        if seat is not None:
            seat.leave()
            self._lobby.rematches.leave(seat, self)

    def _limit_idling(self) -> None:
        self._connection.expire_in(self._connection.limits.idle_seconds)

    def _dismiss(self, cause: object, code: str = wire.REFUSED) -> None:
        self._connection.send(wire.error(cause, code))
        self._connection.close()

    # From the client.

    async def _take(self, line: bytes) -> None:
        try:
            fields = json_object(line)
        except BadText as error:
            return self._answer(error)
        if "type" not in fields:
            return self._answer(fields)
        if fields["type"] == "hello":
            return await self._greet(fields)
        if fields["type"] == "games" and not self._answer_due:
            return self._connection.send(self._lobby.listing)
        try:
            request = wire.read_request(fields)
            return self._answer(fields) if request is None else self._grant(request)
        except (BadText, NoSeat, UnknownBot) as error:
            return self._refuse(error)

    async def _greet(self, fields: dict[str, Any]) -> None:
        """A hello takes effect at once, or else after the game that is being played."""
        try:
            hello = wire.read_hello(fields)
            name = self._lobby.context.admit_name(hello.name, self._connection)
            hello = attrs.evolve(hello, name=name)
        except BadText as error:
            return self._dismiss(error)
        self._hello, self._games_left = hello, hello.games or math.inf
        if self._seat is not None and (self._seat.room.result or not self._seat.room.full):
            self._give_up_seat()
            self._answer_due = False
        if hello.resume is not None:
            await self._resume(hello.resume)
        elif self._seat is None and not self._answer_due:
            self._enter()
        return None

    async def _resume(self, token: str) -> None:
        if self._seat is not None:
            self._dismiss("a game is being played on this connection")
        elif (seat := await self._lobby.find_seat(token)) is None:
            self._dismiss("that token has no game to resume", wire.UNKNOWN_TOKEN)
        else:
            self._asked, self._token = self._hello, token
            self.take_seat(seat)
            seat.resume(self)

    def _grant(self, request: wire.Request) -> None:
        seat = self._seat
        match request:
            case wire.Move(action, number):
                if seat is None or number is None or number == moves_made_by(seat):
                    self._answer(action)
            case _ if seat is None:
                raise NoSeat("you are in no game")
            case wire.Resign() if seat.room.full:
                self._answer_due = False
                seat.forfeit(RESIGNED)
            case wire.Resign():
                self._give_up_seat()
                self._connection.close()
            case wire.Fill() if not _is_first_here(seat):
                raise NoSeat("only the player in the first seat can add bots")
            case wire.Fill(bot):
                new_game = maker_of(seat.room.game)
                self._hall.add_bots(seat.room, new_game, bot or default_bot(new_game()))
            case wire.Rematch():
                self._lobby.rematches.ask(seat, self, maker_of(seat.room.game))

    def _answer(self, action: object) -> None:
        """Take an action's JSON, or the `BadText` that says why a line is none."""
        seat, was_due, self._answer_due = self._seat, self._answer_due, False
        if seat is None and was_due:
            self._enter()
        elif seat is not None and (seat.room.result or seat.index in seat.room.session.forfeits):
            pass  # it came too late
        elif seat is not None and was_due:
            self._move(seat, action)
        elif self._asked.retry:
            self._refuse(NotYourTurn())
        elif seat is not None and seat.room.full:
            self._wrong(seat, wire.OUT_OF_TURN, "no answer was due")
        else:
            self._dismiss('no answer is due; a hello starts {"type": "hello", ...')

    def _move(self, seat: Seat, action: object) -> None:
        try:
            if not isinstance(action, dict):
                raise action if isinstance(action, BadText) else BadText("that is no JSON object")
            seat.act_nowait(seat.room.game.parse_action(action))  # one for each prompt
        except (RuleError, BadText) as error:
            with _containing_bugs(seat):
                self._wrong(seat, wire.NO_ANSWER, error)
        except Exception as error:
            _abort(seat, error)

    def _wrong(self, seat: Seat, reason: str, cause: object) -> None:
        if self._asked.retry:
            self._refuse(cause)
            self._prompt(seat)
        else:
            self._fault = f"the game is forfeit: {cause}"
            seat.forfeit(reason)

    def _refuse(self, cause: object) -> None:
        self._connection.send(wire.message("refused", message=str(cause)))

    # From the room.

    def tell(self, seat: Seat, event: events.Event) -> None:
        if seat is not self._seat:
            return
        room = seat.room
        match event:
            case events.Moved():
                if room.result is None:
                    self._update(seat)
                    self._prompt(seat)
            case events.Started():
                self._start(seat)
                self._update(seat)
                self._prompt(seat)
            case events.Ended(result):
                self._end(seat, result)
            case events.Refused(error):
                if room.result is None and seat.index not in room.session.forfeits:
                    self._wrong(seat, wire.ILLEGAL_MOVE, error)
            case _:
                self._tell_of_seats(seat, event)

    def _tell_of_seats(self, seat: Seat, event: events.Event) -> None:
        match event:
            case events.Replaced():
                self._dismiss("this game was resumed from another connection", wire.REPLACED)
            case events.Filled():
                self._connection.expire_in(math.inf)
            case events.Resumed(seat.index):
                self._catch_up(seat)
            case events.Forfeited(seat.index, reason) if self._fault is not None:
                self._connection.send(pipe.end("loss", reason=reason))
                self._dismiss(self._fault)
            case events.Seated() | events.Unseated():
                if event in (events.Seated(seat.index), events.Unseated()):
                    self._tell_seat(seat)
                if not seat.room.full:
                    self._update(seat)
            case events.Chosen() | events.Forfeited() | events.Away() | events.Resumed():
                self._update(seat)

    def tell_answers(self, answers: list[Answer]) -> None:
        earlier, self._rematch = self._rematch, list(answers)
        if self._seat is not None and earlier not in (None, answers):
            with _containing_bugs(self._seat):
                self._update(self._seat)
            self._tell_rematch(self._seat)

    def _tell_rematch(self, seat: Seat) -> None:
        tally = self._lobby.rematches.tally(seat.room).to_json()
        self._connection.send(wire.message("rematch", answers=self._rematch, tally=tally))

    def _tell_seat(self, seat: Seat) -> None:
        if self._token is not None or self._asked.names_its_room:
            token = {} if self._token is None else {"token": self._token}
            where = wire.message("seated", code=seat.room.code, seat=seat.index, **token)
            self._connection.send(where)

    def _start(self, seat: Seat) -> None:
        self._connection.expire_in(math.inf)
        self._games_left -= 1
        self._seed, room = self._hall.ids.seed(), seat.room
        names = [each.name for each in room.seats]
        about = {"opponent": seat.opponent.name, "players": names, "id": room.id}
        self._connection.send(pipe.start(room.game, seat.index, self._seed, **about))

    def _catch_up(self, seat: Seat) -> None:
        room = seat.room
        self._tell_seat(seat)
        if room.phase is not WAITING and room.full:
            self._start(seat)
        if room.result is not None:
            self._end(seat, room.result)
        else:
            self._update(seat)
            self._prompt(seat)

    def _update(self, seat: Seat) -> None:
        asked = self._asked
        if asked.updates or asked.scenes:
            if asked.scenes and self._drawer is None:
                self._drawer = maker_of(seat.room.game)()
            tally = self._lobby.rematches.tally(seat.room)
            self._connection.send(encode_state(seat, tally, self._rematch, self._drawer))

    def _prompt(self, seat: Seat) -> None:
        if seat.to_move:
            room = seat.room
            view = room.game.view(seat.index)
            dice = Random(self._seed) if setup_due(room.game.name, view) else None
            self._connection.send(pipe.prompt(room.game, view, seconds_left(room), dice))
            self._answer_due = True

    def _end(self, seat: Seat, result: Result) -> None:
        game, rematches = seat.room.game, self._lobby.rematches
        stays = self._asked.rematch and self._hello is self._asked and self._games_left > 0
        if stays := stays and not (result.aborted or self._fault):
            rematches.stay(seat, self)
        view = {}
        with _containing_bugs(seat):
            if not result.aborted:
                view = {"view": game.view_to_json(game.view(seat.index))}
            self._update(seat)
        verdict = result.verdict(seat.index)
        self._connection.send(pipe.end(verdict, result.scores, reason=result.reason, **view))
        self._limit_idling()
        if stays:
            self._tell_rematch(seat)
        else:
            self._seat = seat.player = None
            rematches.leave(seat, self)
            self._go_on(seat, result)

    def _go_on(self, seat: Seat, result: Result) -> None:
        used_up = self._hello is self._asked and self._hello.names_its_room
        if self._fault is not None:
            self._dismiss(self._fault)  # a referee would restart it, which only its owner can do
        elif result in (ABANDONED, CANCELLED):
            self._dismiss("the game was given up, since its players were away")
        elif result.aborted:
            self._dismiss("the game failed; the server's log says why")
        elif self._games_left <= 0 or used_up:
            self._connection.close()
        elif not self._answer_due and seat.index == 0:
            # Watchers hear after all seats, so those who meet again take turns to move first.
            seat.room.watchers.append(lambda room, event: self._enter())
        elif not self._answer_due:
            self._enter()


def _is_first_here(seat: Seat) -> bool:
    awaited = seat.room.awaited
    return all(earlier in awaited for earlier in seat.room.seats[: seat.index])


@contextmanager
def _containing_bugs(seat: Seat) -> Iterator[None]:
    """For calls into the game that the room's own error boundary does not cover."""
    try:
        yield
    except Exception as error:
        _abort(seat, error)


def _abort(seat: Seat, error: Exception) -> None:
    report_failure(logger, f"{SYSTEM}: room {seat.room.code}", error)
    seat.room.end(FAILED)
