"""What a socket adds to the bot pipe's messages: a hello, the opponent's name, and errors."""

import attrs
import msgspec

from trio_arena.text import BadText, check_name, json_object

PORT = 5333
ANONYMOUS = "Anonymous"

ILLEGAL_MOVE, NO_ANSWER, OUT_OF_TURN = FORFEITS = ("illegal move", "no answer", "spoke out of turn")


@attrs.frozen
class Hello:
    """How a client wants to be matched. The defaults are for one that says nothing."""

    name: str = ANONYMOUS
    #: The built-in bot to play against.
    opponent: str | None = None
    #: The word that an opponent must give too.
    room: str | None = None
    #: After this many games the server closes the connection.
    games: int | None = None


def encode_hello(hello: Hello) -> bytes:
    fields = attrs.asdict(hello, filter=lambda _, value: value is not None)
    return msgspec.json.encode({"type": "hello", **fields})


def decode_hello(line: bytes) -> Hello | None:
    """Return None for a line that is no hello. Raises `BadText` for one that is, but is wrong."""
    try:
        fields = json_object(line)
    except BadText:
        return None
    if fields.get("type") != "hello":
        return None
    try:
        hello = msgspec.convert(fields, Hello)
    except msgspec.ValidationError as cause:
        raise BadText(f"not a valid hello: {cause}") from None
    check_name(hello.name)
    if hello.room is not None:
        check_name(hello.room)
    if hello.games is not None and hello.games < 1:
        raise BadText("games must be 1 or more")
    return hello


def error(cause: object) -> bytes:
    return msgspec.json.encode({"type": "error", "message": str(cause)})
