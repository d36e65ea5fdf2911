"""The tic-tac-toe server: requests go to the hall, and a room's events become statuses."""

import enum
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import attrs

from trio_arena.engine.game import GameOver, NotYourTurn, Result, RuleError
from trio_arena.engine.records import JournalError, Occupant
from trio_arena.engine.session import RESIGNED
from trio_arena.games.catalog import UnknownBot
from trio_arena.games.tictactoe.rules import MARKS, Move, TicTacToe
from trio_arena.hall import events
from trio_arena.hall.ids import hash_token
from trio_arena.hall.rematch import Answer, Rematches
from trio_arena.hall.room import NoSeat, Seat
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.supervisor import Transport
from trio_arena.net.tcp import StreamConnection, over_tcp
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.text import canonical_name
from trio_arena.tictactoe import wire
from trio_arena.tictactoe.wire import BadRequest, ErrorType

_SECONDS_TO_HEAR_A_RESULT = 60

_FAREWELLS = {
    Ending.TOO_LONG: ErrorType.TOO_LONG,
    Ending.FULL: ErrorType.SERVER_CLOSING,
    Ending.FAILED: ErrorType.SERVER_CLOSING,
    Ending.STOPPING: ErrorType.SERVER_CLOSING,
}


class TicTacToeServer(ProtocolServer):
    name = "tictactoe"
    usual_port = wire.PORT
    in_browser = lists_waiting = lists_codes = True

    def __init__(self, context: ServerContext) -> None:
        super().__init__(context)
        self.rematches = Rematches(context.hall)

    def transport(self) -> Transport:
        return over_tcp(JsonObjects)

    async def talk(self, connection: Connection) -> None:
        fields = wire.decode_hello(await connection.receive())
        if fields is None:
            return
        old_client = gone = False
        if isinstance(connection, StreamConnection) and not await connection.newline_follows():
            old_client, gone = True, connection.stream.at_end
            connection.reframe(wire.PaddedObjects(self.limits.message_bytes))
        try:
            hello = wire.read_hello(fields, lambda name: self.context.admit_name(name, connection))
        except BadRequest as error:
            connection.send(wire.encode_reply(wire.error(error.kind, error)))
            return
        if gone:
            connection.send(wire.encode_reply(wire.WAITING))
        else:
            await _TicTacToePlayer(self, connection, hello, old_client).run()

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        kind = _FAREWELLS.get(ending)
        return [] if kind is None else [wire.encode_reply(wire.error(kind, ending.value))]


class _Due(enum.Enum):
    """What a client that has no seat must send to get back to the matcher."""

    CONTINUE = enum.auto()
    #: An old client reads nothing while it asks its user for a move, even if the game is over.
    STALE_MOVE = enum.auto()
    #: Its input has ended, so it never gets back.
    NOTHING = enum.auto()


class _TicTacToePlayer:
    """One connection, which plays one game after another.

    If it `stays`, its seat outlasts it, and it meets nobody new after its first opponent.
    """

    __slots__ = (
        "_bot",
        "_connection",
        "_due",
        "_extras",
        "_finished",
        "_occupant",
        "_old_client",
        "_options",
        "_seat",
        "_server",
        "_stays",
        "_token",
    )  # fmt: skip

    def __init__(
        self, server: TicTacToeServer, connection: Connection, hello: wire.Hello, old_client: bool
    ) -> None:
        self._server = server
        self._connection = connection
        self._bot = hello.opponent
        self._old_client = old_client
        self._stays = "stay" in connection.query
        self._extras = self._stays or "extras" in connection.query
        self._token = ""
        self._seat: Seat | None = None
        #: Its seat in the last game, for as long as it could be given a rematch of that.
        self._finished: Seat | None = None
        self._due: _Due | None = None
        self._occupant = Occupant(hello.my_name)
        self._options = server.context.settings.room_options(
            server.name, match_key=canonical_name(hello.room or ""), private=hello.room is not None
        )

    async def run(self) -> None:
        try:
            if self._stays:
                await self._resume_or_enter(self._connection.query.get("resume", ""))
            else:
                self._enter()
                self._send(wire.WAITING)
            while True:
                data = await self._connection.receive()
                if self._seat is not None and self._seat.room.task.unanswered:
                    await self._seat.room.settle()  # so that replies keep the order of requests
                try:
                    if self._stays and (wish := wire.decode_wish(data)):
                        self._grant(wish)
                    else:
                        self._answer(wire.decode_request(data))
                except BadRequest as error:
                    self._send(wire.error(error.kind, error))
        except Closed:
            # A client that has closed only its own side still reads the answer to its last move.
            self._due = _Due.NOTHING
            if self._seat is not None:
                await self._seat.room.settle()
            raise
        finally:
            if (seat := self._seat) is not None and self._stays:
                seat.drop(self)
            elif seat is not None and seat.player is self:
                seat.leave()
            self._forgo_rematch()

    async def _resume_or_enter(self, token: str) -> None:
        hall = self._server.context.hall
        seat = None
        with suppress(JournalError):  # no game of tic-tac-toe in play is stored
            seat = await hall.find_seat(self._server.name, token, TicTacToe) if token else None
        self._token = token if seat else hall.ids.token()
        name, token_hash = self._occupant.name, hash_token(self._token)
        self._occupant = Occupant(name, token_hash=token_hash, awaited=True)
        if seat is None:
            self._enter()
        else:
            self._seat = seat
            self._connection.expire_in(self._server.limits.idle_seconds)
            self._tell_waiting(seat)
            seat.resume(self)

    def _enter(self) -> None:
        """Go to the matcher, or else say why not and close."""
        if self._due is _Due.NOTHING:
            return
        self._seat = self._due = None
        try:
            self._seat = self._find_seat()
        except (UnknownBot, NoSeat) as error:
            by_code = self._stays and "join" in self._connection.query
            self._send(wire.error(ErrorType.NO_ROOM if by_code else ErrorType.UNKNOWN_BOT, error))
            self._connection.close()
        else:
            self._count_room(self._seat)
            if self._stays:
                self._tell_waiting(self._seat)
            if not self._seat.room.full:
                self._connection.expire_in(self._server.limits.idle_seconds)
                return
            for seat in self._seat.room.seats:
                if isinstance(seat.player, _TicTacToePlayer):
                    seat.player._forgo_rematch()

    def _find_seat(self) -> Seat:
        """Raises `UnknownBot` or `NoSeat`."""
        hall, options, occupant = self._server.context.hall, self._options, self._occupant
        query = self._connection.query if self._stays else {}
        if "join" in query:
            room = hall.rooms.get(query["join"].strip().upper())
            if room is None or room.options.system != self._server.name:
                raise NoSeat("there is no such room")
            return hall.join(room, occupant, self)
        if self._stays:
            self._server.context.occupancy.make_space(self._connection.address_key)
        if self._bot is not None:
            return hall.against_bot(TicTacToe, options, occupant, self, self._bot)
        if "invite" in query:
            code = hall.ids.room_code()  # it is the room's word too, so that a terminal can join
            options = attrs.evolve(options, match_key=code, private=True)
            return hall.open_room(TicTacToe(), options, code).sit(occupant, self)
        return hall.find_opponent(TicTacToe, options, occupant, self)

    def _continue(self) -> None:
        """Meet the last opponent if they want a rematch, or else whoever comes first."""
        last, rematches = self._finished, self._server.rematches
        self._seat = None
        if last is not None and rematches.is_offered(last.room):
            rematches.ask(last, self, TicTacToe)
        if self._seat is None:
            self._enter()

    def _forgo_rematch(self) -> None:
        if self._finished is not None:
            self._server.rematches.leave(self._finished, self)
            self._finished = None

    def take_seat(self, seat: Seat) -> None:
        waiting, self._seat, self._finished, self._due = self._seat, seat, None, None
        if waiting is not None:
            waiting.leave()
        self._count_room(seat)

    def _count_room(self, seat: Seat) -> None:
        if self._stays:  # any other client's room ends with its connection
            self._server.context.occupancy.add(seat.room, self._connection.address_key)

    def tell_answers(self, answers: list[Answer]) -> None:
        if self._stays and (seat := self._finished) is not None:
            you, opponent = answers[seat.index], answers[1 - seat.index]
            self._send({"status": "rematch", "you": you, "opponent": opponent})

    def _pause(self, due: _Due) -> None:
        self._seat, self._due = None, due
        self._connection.expire_in(self._server.limits.idle_seconds)

    # From the client.

    def _answer(self, request: Move | wire.Continue) -> None:
        seat = self._seat
        if not isinstance(request, Move):
            self._answer_other(request)
        elif seat is not None and seat.to_move:
            seat.act_nowait(request)  # `run` settles each before the next
        else:
            self._refuse(GameOver() if seat is None else NotYourTurn())

    def _grant(self, wish: wire.Wish) -> None:
        seat, last = self._seat, self._finished
        if wish is wire.Wish.RESIGN and seat is not None and seat.room.full:
            seat.forfeit(RESIGNED)
        elif wish is wire.Wish.RESIGN and seat is not None:
            seat.leave()
            self._connection.close()
        elif wish is wire.Wish.REMATCH and last is not None:
            try:
                self._server.rematches.ask(last, self, TicTacToe)
            except NoSeat as error:
                raise BadRequest(ErrorType.INVALID_VALUES, error) from None
        else:
            raise BadRequest(ErrorType.NOT_YOUR_TURN, f"there is no game to {wish.value}")

    def _answer_other(self, request: wire.Continue) -> None:
        if self._due is not _Due.CONTINUE or self._stays:
            raise BadRequest(ErrorType.INVALID_FORMAT, 'on your turn, send "line" and "column"')
        if request.again is None:
            raise BadRequest(ErrorType.INVALID_FORMAT, 'send "continue" with "y" or "n"')
        if request.again:
            self._continue()
        else:
            self._connection.close()

    def _refuse(self, error: RuleError) -> None:
        if self._due is _Due.STALE_MOVE:
            self._enter()
        elif isinstance(error, NotYourTurn | GameOver):
            self._send(wire.error(ErrorType.NOT_YOUR_TURN, error))
        else:
            self._send(wire.error(ErrorType.INVALID_VALUES, error))

    # From the room.

    def tell(self, seat: Seat, event: events.Event) -> None:
        kind = type(event)
        if kind is events.Replaced:
            self._send({"status": "replaced"})
            self._connection.close()
        if self._connection.ending is not None or seat is not self._seat:
            return  # someone who has gone must not be sent back to the matcher
        if kind is not events.Moved:
            self._tell_other(seat, event)
        elif seat.room.result is None:
            self._outlast_turn(seat)
            self._connection.send(self._prompt(seat))

    def _tell_other(self, seat: Seat, event: events.Event) -> None:
        match event:
            case events.Seated() | events.Unseated():
                if self._stays and not seat.room.full and event != events.Seated(seat.index):
                    self._tell_waiting(seat)
            case events.Ended(result):
                self._tell_result(seat, result)
            case events.Started():
                self._forgo_rematch()  # if the room was held for its opponent
                self._tell_game(seat)
            case events.Resumed(seat.index) if seat.room.full:
                self._tell_game(seat)
            case events.Resumed(seat.index) if seat.room.result is not None:
                self._enter()  # its last connection left the waiting room just now
            case events.Away() | events.Resumed() if self._stays and seat.room.full:
                self._connection.send(self._prompt(seat))
            case events.Refused(error):
                self._refuse(error)

    def _tell_waiting(self, seat: Seat) -> None:
        awaited = {"awaited": seat.opponent.name} if seat.room.held else {}
        self._send({**wire.WAITING, "token": self._token, "code": seat.room.code, **awaited})

    def _tell_game(self, seat: Seat) -> None:
        self._outlast_turn(seat)
        mark, opponent = MARKS[seat.index], seat.opponent.name
        matched = self._encode({"status": "matched", "mark": mark, "opponent_name": opponent}, seat)
        if (result := seat.room.result) is None:
            self._connection.send(matched, self._prompt(seat))
        else:
            self._connection.send(matched)
            self._tell_result(seat, result)

    def _outlast_turn(self, seat: Seat) -> None:
        """Nobody idles in a game. Most games end long before the idle deadline, and leave it be."""
        if seat.room.clock.turn_ends > self._connection.expires - _SECONDS_TO_HEAR_A_RESULT:
            self._connection.expire_in(math.inf)

    def _prompt(self, seat: Seat) -> bytes:
        game: Any = seat.room.game
        reply = {"status": "play" if game.turn == seat.index else "opponent", "board": game.board}
        if not self._extras:
            return wire.encode_reply(reply)
        if (left := seat.room.seconds_left) is not None:
            reply["seconds"] = math.ceil(round(left, 3))
        return self._encode(reply, seat)

    def _tell_result(self, seat: Seat, result: Result) -> None:
        if result.aborted and not self._stays:
            self._connection.close(Ending.FAILED)
        elif result.reason in ("left", "absent", RESIGNED) and not self._stays:
            self._send(wire.error(ErrorType.OPPONENT_LEFT, "your opponent left"), seat=seat)
            seat.player = None  # so that a rematch is never offered with this connection
            self._server.rematches.leave(seat, self)
            if self._old_client and seat.room.game.turn == seat.index:
                self._pause(_Due.STALE_MOVE)
            else:
                self._enter()
        else:
            board = cast("TicTacToe", seat.room.game).board
            reply = wire.result(result.verdict(seat.index), board, old_client=self._old_client)
            if result.aborted:
                reply["status"] = "aborted"
            self._send({**reply, "reason": result.reason} if self._extras else reply, seat=seat)
            self._pause(_Due.CONTINUE)
            self._finished = seat
            if self._stays:
                self._server.rematches.stay(seat, self)

    def _send(self, reply: dict[str, Any], seat: Seat | None = None) -> None:
        self._connection.send(self._encode(reply, seat))

    def _encode(self, reply: dict[str, Any], seat: Seat | None) -> bytes:
        if self._extras and seat is not None:
            reply = {**reply, "game": seat.room.id}
            if self._stays:
                reply["away"] = 1 - seat.index in seat.room.clock.away
                reply["tally"] = self._server.rematches.tally(seat.room).to_json()
        return wire.encode_reply(reply)


SERVER = TicTacToeServer
