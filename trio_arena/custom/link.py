"""What both clients make of the server's messages."""

from typing import Any

from trio_arena.engine.game import AnyGame, RuleError
from trio_arena.net.addresses import NetError
from trio_arena.net.connection import Closed, Connection
from trio_arena.programs import wire as pipe
from trio_arena.text import BadText, json_object, printable


async def next_message(
    connection: Connection, game: AnyGame
) -> tuple[pipe.Message | None, dict[str, Any]]:
    """Return a message and all its fields, among which `view` is the game's own value.

    Raises `NetError`, with the server's reason if it gave one, when play cannot go on.
    """
    try:
        line = await connection.receive()
        message, fields = pipe.read_message(line), json_object(line)
        if fields["type"] == "error":
            raise NetError(printable(str(fields.get("message"))))
        if isinstance(message, pipe.Start) and message.game != game.name:
            raise NetError(printable(f"the server's game is {message.game}, not {game.name}"))
        if isinstance(message, pipe.Place | pipe.Turn):
            fields["view"] = pipe.view_of(game, message)
        elif "view" in fields:
            fields["view"] = game.parse_view(fields["view"])
    except Closed:
        raise NetError("the server closed the connection") from None
    except (BadText, RuleError) as error:
        raise NetError(printable(f"the server's message cannot be understood: {error}")) from None
    return message, fields
