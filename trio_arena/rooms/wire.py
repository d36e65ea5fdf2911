"""The rooms protocol's messages, to and from bytes. `x` is the row and `y` the column."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import attrs
import msgspec

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Shoot
from trio_arena.games.battleships.grid import DIRECTIONS, Cell, Ship, line
from trio_arena.text import BadText, check_name, json_object, whole_number

PORT = 8080
PATH = "/ws"

Args = dict[str, Any]

# All games make the same few moves. Sharing them saves time, and work for the garbage collector.
_MOVES_KEPT = 4096
_line = lru_cache(_MOVES_KEPT)(line)
_shoot = lru_cache(_MOVES_KEPT)(Shoot)


class BadRequest(Exception):
    """The message names the cause. `is_move` tells that it was meant as `place` or `shoot`."""

    is_move = False


@attrs.frozen
class ListRooms:
    pass


@attrs.frozen
class CreateRoom:
    name: str | None = None
    private: bool = False
    bot: str | None = None


@attrs.frozen
class JoinRoom:
    """With no `code`, join the room that has waited longest."""

    code: str | None = None
    name: str | None = None


@attrs.frozen
class PlaceShip:
    start: Cell
    direction: str

    def ship(self, length: int) -> Ship:
        return _line(self.start, self.direction, length)

    @classmethod
    def of(cls, ship: Ship) -> "PlaceShip":
        """The request for a straight ship, from its first cell if that is one of its ends."""
        for start in (ship[0], min(ship)):
            for direction in DIRECTIONS:
                if set(_line(start, direction, len(ship))) == set(ship):
                    return cls(start, direction)
        raise ValueError("the ship is not straight")


_place_of = lru_cache(_MOVES_KEPT)(PlaceShip.of)


@attrs.frozen
class Exit:
    pass


@attrs.frozen
class Resign:
    pass


@attrs.frozen
class Rematch:
    pass


Request = ListRooms | CreateRoom | JoinRoom | PlaceShip | Shoot | Exit | Resign | Rematch


@attrs.frozen
class Reply:
    action: str
    message: str = ""
    args: Args | None = None
    #: The keys beside `args`, such as `seconds` and `opponent`.
    more: Args = attrs.Factory(dict)


# Requests.


def _required(args: Args, key: str) -> object:
    if args.get(key) is None:
        raise BadRequest(f"the argument {key} is missing")
    return args[key]


def _word(args: Args, key: str) -> str:
    value = _required(args, key)
    if not isinstance(value, str):
        raise BadRequest(f"the argument {key} must be a string")
    return value.strip()


def read_cell(args: Args) -> Cell:
    x, y = _required(args, "x"), _required(args, "y")
    row, column = whole_number(x), whole_number(y)
    if isinstance(x, str) and len(letter := x.strip()) == 1 and letter.isascii() and x.isalpha():
        row = ord(letter.upper()) - ord("A")
    if row is None:
        raise BadRequest("x must be a letter from A to J or a number from 0 to 9")
    if column is None:
        raise BadRequest("y must be a number from 0 to 9")
    return Cell(row, column)


def read_place(args: Args) -> PlaceShip:
    start, direction = read_cell(args), _word(args, "direction").lower()
    if direction not in DIRECTIONS:
        raise BadRequest("direction must be up, down, left or right")
    return PlaceShip(start, direction)


def _name(args: Args) -> str | None:
    return None if args.get("name") is None else check_name(args["name"])


def _create_room(args: Args) -> CreateRoom:
    private = args.get("private")
    if not isinstance(private, bool | None):
        raise BadRequest("private must be true or false")
    bot = None if args.get("bot") is None else _word(args, "bot").lower()
    return CreateRoom(_name(args), bool(private), bot)


def _join_room(args: Args) -> JoinRoom:
    if type(args.get("roomId")) is int:  # a code may happen to be all digits
        return JoinRoom(str(args["roomId"]), _name(args))
    return JoinRoom(_word(args, "roomId").upper(), _name(args))


_READERS: dict[str, Callable[[Args], Request]] = {
    "ls-rooms": lambda _: ListRooms(),
    "create-room": _create_room,
    "join-room": _join_room,
    "join-random": lambda args: JoinRoom(None, _name(args)),
    "place": read_place,
    "shoot": lambda args: _shoot(*read_cell(args)),
    "exit": lambda _: Exit(),
}
_STAYING_READERS = {**_READERS, "resign": lambda _: Resign(), "rematch": lambda _: Rematch()}


def decode_request(data: bytes, *, stays: bool = False) -> Request:
    """Raises `BadRequest`. A client that `stays` after its game has two more actions."""
    action, readers = None, _STAYING_READERS if stays else _READERS
    try:
        message = json_object(data)
        action, args = message.get("action"), message.get("args")
        if not isinstance(action, str) or action not in readers:
            raise BadRequest(f"unknown action; the actions are {', '.join(readers)}")
        if not isinstance(args, dict | None):
            raise BadRequest("args must be an object or null")
        return readers[action](args or {})
    except (BadRequest, BadText) as cause:
        error = BadRequest(str(cause))
        error.is_move = action in ("place", "shoot")
        raise error from None


def encode_request(request: Request, player_id: str = "") -> bytes:
    """Coordinates go as strings, which every server of this protocol understands."""
    args: Args = {}
    match request:
        case ListRooms():
            action = "ls-rooms"
        case CreateRoom(name, private, bot):
            action, args = "create-room", {"name": name, "private": private or None, "bot": bot}
        case JoinRoom(code, name):
            action, args = "join-room" if code else "join-random", {"roomId": code, "name": name}
        case PlaceShip((row, column), direction):
            action, args = "place", {"x": str(row), "y": str(column), "direction": direction}
        case Shoot(row, column):
            action, args = "shoot", {"x": str(row), "y": str(column)}
        case _:
            action = "exit"
    given = {key: value for key, value in args.items() if value is not None}
    return msgspec.json.encode({"playerId": player_id, "action": action, "args": given or None})


# Replies.


def encode_reply(action: str, message: str, args: Args | None = None, **more: object) -> bytes:
    return msgspec.json.encode({"action": action, "message": message, "args": args, **more})


def decode_reply(data: bytes) -> Reply:
    """Raises `BadText`."""
    more = json_object(data)
    action, message, args = (more.pop(key, None) for key in ("action", "message", "args"))
    if not isinstance(action, str) or not isinstance(args, dict | None):
        raise BadText("that is not a reply of the rooms protocol")
    return Reply(action, str(message or ""), args, more)


def ship_args(ship: Ship) -> Args:
    place = _place_of(ship)
    x, y = place.start
    return {"x": x, "y": y, "length": len(ship), "direction": place.direction}


def read_ship(args: Args) -> Ship:
    length = whole_number(args.get("length"))
    if length is None or not 1 <= length <= 10:
        raise BadRequest("length must be a number from 1 to 10")
    return read_place(args).ship(length)


def shot_args(shot: Shot) -> Args:
    hit, sunk = shot.result != "miss", shot.result == "sunk"
    return {"x": shot.row, "y": shot.column, "hit": hit, "sunk": sunk}


def read_shot(args: Args) -> Shot:
    cell = read_cell(args)
    if not cell.on_board:
        raise BadRequest("the shot is off the board")
    return Shot(*cell, "sunk" if args.get("sunk") else "hit" if args.get("hit") else "miss")


def state_args(
    code: str, phase: str, ships: Sequence[Ship], shots: Sequence[Shot], incoming: Sequence[Shot]
) -> Args:
    return {
        "id": code,
        "phase": phase,
        "ships": list(map(ship_args, ships)),
        "shots": list(map(shot_args, shots)),
        "incoming": list(map(shot_args, incoming)),
    }
