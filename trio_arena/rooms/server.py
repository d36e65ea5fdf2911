"""The rooms server: requests become requests to the hall, and a room's events become replies."""

import math
from collections.abc import Sequence
from functools import cache, partial

import trio

from trio_arena.engine.game import NotYourTurn, Result
from trio_arena.engine.records import JournalError, Occupant
from trio_arena.engine.session import RESIGNED
from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Battleships, Place, Shoot
from trio_arena.games.battleships.rules import ROOMS
from trio_arena.games.catalog import UnknownBot
from trio_arena.hall import events
from trio_arena.hall.ids import hash_token
from trio_arena.hall.rematch import Answer, Rematches
from trio_arena.hall.room import WAITING, NoSeat, Seat
from trio_arena.hall.waiting import is_open
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.supervisor import Transport
from trio_arena.net.websocket import over_websocket
from trio_arena.rooms import wire
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.text import BadText

new_game = partial(Battleships, ROOMS)

# A long list of rooms is work for the server, so whoever asks for one is slowed in proportion.
_SECONDS_PER_LISTED_ROOM = 10e-6
_SHORT_LIST = 100

_CANNOT_STORE = "the server cannot store games just now; try again later"

_WINS = {
    "timeout": "Your opponent ran out of time. You win!",
    "left": "Your opponent left. You win!",
    RESIGNED: "Your opponent resigned. You win!",
    "absent": "Your opponent did not come back. You win!",
}
_LOSSES = {
    "timeout": "You ran out of time. You lose.",
    "absent": "You were away too long. You lose.",
}


class RoomsServer(ProtocolServer):
    name = "rooms"
    usual_port = wire.PORT
    url = "ws://{address}" + wire.PATH
    in_browser = lists_waiting = lists_codes = True

    def __init__(self, context: ServerContext) -> None:
        super().__init__(context)
        self.rematches = Rematches(context.hall)

    def transport(self) -> Transport:
        return over_websocket(wire.PATH, self.context.settings.origins)

    async def talk(self, connection: Connection) -> None:
        await _RoomsPlayer(self, connection).run()

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        message = ending.value.capitalize() + "."
        if ending in (Ending.TOO_LONG, Ending.IDLE, Ending.FULL):
            return [wire.encode_reply("retry", message)]
        if ending is Ending.STOPPING and self.context.hall.journal is not None:
            message += " Unfinished games go on when it is back."
            return [wire.encode_reply("aborted", message, resumable=True)]
        if ending in (Ending.STOPPING, Ending.FAILED):
            return [wire.encode_reply("aborted", message)]
        return []

    async def recover(self, port: int) -> None:
        await self.context.hall.recover(self.name, port, new_game)
        self.context.occupancy.add_recovered()


class _RoomsPlayer:
    """One connection, which plays at most one game, and its rematches if it stays."""

    def __init__(self, server: RoomsServer, connection: Connection) -> None:
        self._server = server
        self._hall = server.context.hall
        self._connection = connection
        self._stays = "stay" in connection.query
        self._extras = self._stays or "extras" in connection.query
        self._token = ""
        self._seat: Seat | None = None

    async def run(self) -> None:
        try:
            await self._register(self._connection.query.get("resume"))
            self._limit_idling()
            async for data in self._connection:
                await self._answer(data)
        except JournalError:
            message = "The server cannot look for that game just now; try again later."
            self._connection.send(wire.encode_reply("aborted", message, resumable=True))
        finally:
            if self._seat is not None:
                self._seat.drop(self)
                self._server.rematches.leave(self._seat, self)

    async def _register(self, resume: str | None) -> None:
        if resume:
            self._seat = await self._hall.find_seat(self._server.name, resume, new_game)
        if self._seat is not None:
            self._server.context.occupancy.add_recovered(self._seat.room)
        self._token = resume if resume and self._seat else self._hall.ids.token()
        self._connection.send(wire.encode_reply("register", "Connected.", {"id": self._token}))
        if self._seat is not None:
            self._seat.resume(self)
        elif resume is not None:
            self._send("retry", "That id has no game to resume.")

    # From the client.

    async def _answer(self, data: bytes) -> None:
        seat = self._seat
        request: wire.Request | wire.BadRequest
        try:
            request = wire.decode_request(data, stays=self._stays)
        except wire.BadRequest as error:
            request = error
        if seat is not None:
            if isinstance(request, Shoot):
                return await seat.act(request)
            await seat.room.settle()  # so that replies keep the order of their requests
        self._limit_idling()
        try:
            await self._carry_out(request)
        except (wire.BadRequest, BadText, NoSeat, UnknownBot) as error:
            self._refuse(error)

    async def _carry_out(self, request: wire.Request | wire.BadRequest) -> None:
        seat, store = self._seat, self._server.context.store
        match request:
            case wire.BadRequest():
                out_of_turn = request.is_move and seat is not None and not seat.to_move
                self._refuse(NotYourTurn() if out_of_turn else request)
            case wire.ListRooms():
                await self._list_rooms()
            case wire.Exit():
                if seat is not None:
                    seat.leave()
                self._connection.close()
            case wire.Resign() if seat is not None and seat.room.full:
                seat.forfeit(RESIGNED)
            case wire.CreateRoom() | wire.JoinRoom() if seat is not None:
                raise NoSeat("you are already in a room")
            case wire.CreateRoom() | wire.JoinRoom() | wire.Rematch() if (
                store and store.writer.trouble
            ):
                raise NoSeat(_CANNOT_STORE)
            case wire.Rematch() if seat is not None:
                self._server.rematches.ask(seat, self, new_game)
            case wire.CreateRoom():
                self.take_seat(self._create_room(request))
            case wire.JoinRoom():
                self._seat = self._join_room(request)
            case wire.PlaceShip() if seat is not None:
                # With no ship left to place, any length will do: the rules refuse it.
                length = _game(seat).boards[seat.index].next_length or 1
                await seat.act(Place(request.ship(length)))
            case _:
                raise wire.BadRequest("you are not in a room; create or join one first")

    async def _list_rooms(self) -> None:
        rooms = {
            room.code: 2 if room.full else 1
            for room in self._hall.rooms.values()
            if room.options.system == self._server.name
            and not room.options.private
            and (room.full or is_open(room))
        }
        self._send("info", "Rooms: 1 is waiting and 2 is playing." if rooms else "No rooms.", rooms)
        if len(self._hall.rooms) > _SHORT_LIST:
            await trio.sleep(len(self._hall.rooms) * _SECONDS_PER_LISTED_ROOM)

    def _create_room(self, request: wire.CreateRoom) -> Seat:
        options = self._server.context.settings.room_options(
            self._server.name,
            durable=True,
            private=request.private,
            match_key=None if request.private else "",
        )
        first = self._occupant(request.name or "First")
        self._server.context.occupancy.make_space(self._connection.address_key)
        if request.bot is not None:
            return self._hall.against_bot(new_game, options, first, self, request.bot)
        return self._hall.open_room(new_game(), options).sit(first, self)

    def _join_room(self, request: wire.JoinRoom) -> Seat:
        if request.code is None:
            room = self._hall.longest_waiting(self._server.name, or_deserted=self._stays)
        else:
            room = self._hall.rooms.get(request.code)
        if room is None or room.options.system != self._server.name:
            raise NoSeat(
                "there is no free room" if request.code is None else "there is no such room"
            )
        if room.task.stalled:
            raise NoSeat(_CANNOT_STORE)
        return self._hall.join(room, self._occupant(request.name or "Second"), self)

    def _occupant(self, name: str) -> Occupant:
        name = self._server.context.admit_name(name, self._connection)
        return Occupant(name, token_hash=hash_token(self._token), awaited=self._stays)

    def _limit_idling(self) -> None:
        playing = self._seat is not None and self._seat.room.full and not self._seat.room.result
        self._connection.expire_in(math.inf if playing else self._server.limits.idle_seconds)

    # From the room.

    def take_seat(self, seat: Seat) -> None:
        self._seat = seat
        self._server.context.occupancy.add(seat.room, self._connection.address_key)

    def tell_answers(self, answers: list[Answer]) -> None:
        self._send("rematch", "Send rematch to play again.", {"answers": answers})

    def tell(self, seat: Seat, event: events.Event) -> None:
        match event:
            case events.Moved():
                self._tell_move(seat, event)
            case events.Refused(error):
                self._refuse(error)
            case events.Seated() | events.Unseated():
                self._tell_seating(seat, event)
            case events.Stalled():
                self._send("wait", "The game is paused, because the server cannot store it.")
            case events.Filled() | events.Started():
                self._limit_idling()
                self._prompt(seat)
            case events.Away():
                self._send("wait", "Your opponent's connection dropped. They may come back.")
            case events.Resumed(seat.index):
                self._tell_state(seat)
            case events.Resumed() if self._extras:
                self._send("wait", "Your opponent is back.")
            case events.Replaced():
                if self._extras:
                    why = {"reason": "replaced"} if self._stays else {}
                    message = "This game was resumed from another connection."
                    self._send("aborted", message, None, **why)
                self._connection.close()
            case events.Ended(result):
                self._tell_result(seat, result)

    def _tell_seating(self, seat: Seat, event: events.Event) -> None:
        if event == events.Seated(seat.index) or (self._stays and not seat.room.full):
            self._send("wait", _welcome(seat), _room_args(seat))

    def _tell_move(self, seat: Seat, event: events.Moved) -> None:
        if not event.outcome:
            if event.seat == seat.index:
                self._send("placed", "Ship placed.", wire.ship_args(event.action.ship))
            self._prompt(seat)
        elif event.seat == seat.index:
            (shot,) = event.outcome
            self._send("shoot-outcome", _describe(shot), wire.shot_args(shot))
        else:
            self._prompt(seat)

    def _prompt(self, seat: Seat) -> None:
        if not seat.to_move:
            return
        board, left = _game(seat).boards[seat.index], seat.room.seconds_left
        clock = {} if left is None else {"seconds": math.ceil(round(left, 3))}
        if (length := board.next_length) is not None:
            self._send("place", f"Place a ship of length {length}.", {"length": length}, **clock)
        elif board.shots:
            message = f"Your opponent shot {_describe(board.shots[-1])} Your turn to shoot."
            self._send("shoot", message, wire.shot_args(board.shots[-1]), **clock)
        else:
            self._send("shoot", "Your turn to shoot.", **clock)

    def _tell_state(self, seat: Seat) -> None:
        room, view = seat.room, _game(seat).view(seat.index)
        phase = "placing" if view.placing else "shooting"
        phase = "over" if room.result else "waiting" if room.phase is WAITING else phase
        args = wire.state_args(room.code, phase, view.ships, view.shots, view.incoming)
        self._send("state", f"You are back in room {room.code}.", args)
        if room.result is not None:
            self._tell_result(seat, room.result)
        elif seat.to_move:
            self._prompt(seat)
        else:
            self._send("wait", "Wait for your opponent.", _room_args(seat))

    def _tell_result(self, seat: Seat, result: Result) -> None:
        game = _game(seat)
        more: dict[str, object] = {}
        # Only a client that stays can resign, and the others know no such reason.
        reason = "left" if result.reason == RESIGNED and not self._stays else result.reason
        if self._extras:
            ships = game.boards[1 - seat.index].ships
            more = {"reason": reason, "fleet": list(map(wire.ship_args, ships))}
        if result.winner is None:
            self._send("aborted", f"The game is aborted ({result.reason}).", None, **more)
        elif result.winner == seat.index:
            message = _WINS.get(reason, "You sank the whole fleet. You win!")
            self._send("win", message, None, **more)
        elif game.result is None:
            self._send("lose", _LOSSES.get(result.reason, "You lose."), None, **more)
        else:
            last = wire.shot_args(game.boards[seat.index].shots[-1])
            self._send("lose", "Your whole fleet is sunk. You lose.", last, **more)
        if self._stays and seat.room.full and self._connection.ending is None:
            self._limit_idling()
            self._server.rematches.stay(seat, self)
        else:
            self._connection.close()

    def _refuse(self, error: Exception) -> None:
        cause = str(error)
        sentence = (
            cause if cause.startswith(("x ", "y ")) else cause[:1].upper() + cause[1:]
        ) + "."
        self._send("wait" if isinstance(error, NotYourTurn) else "retry", sentence)

    def _send(
        self, action: str, message: str, args: wire.Args | None = None, /, **more: object
    ) -> None:
        seat = self._seat
        if seat is not None and seat.room.held:
            more["awaited" if self._stays else "opponent"] = seat.opponent.name
        elif seat is not None and seat.room.full:
            more["opponent"] = seat.opponent.name
            if self._extras:
                more.update(game=seat.room.id, away=seat.opponent.index in seat.room.clock.away)
            if self._stays:
                tally = self._server.rematches.tally(seat.room).to_json()
                more.update(seat=seat.index, tally=tally, seconds=seat.room.seconds_left)
        self._connection.send(wire.encode_reply(action, message, args, **more))


def _game(seat: Seat) -> Battleships:
    assert isinstance(seat.room.game, Battleships)
    return seat.room.game


def _welcome(seat: Seat) -> str:
    room = seat.room
    if room.full and not room.clock.away:
        return f"You are in room {room.code}."
    taken = room.full or room.held
    why = "Your opponent is away, and may come back." if taken else "Wait for an opponent."
    return f"You are in room {room.code}. {why}"


def _room_args(seat: Seat) -> wire.Args:
    return {"id": seat.room.code}


@cache
def _describe(shot: Shot) -> str:
    outcome = "hit and sunk" if shot.result == "sunk" else shot.result
    return f"{ROOMS.cell_name(shot.cell)}: {outcome}."


SERVER = RoomsServer
