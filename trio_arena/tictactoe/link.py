"""What both clients make of the server's messages."""

from trio_arena.net.addresses import NetError
from trio_arena.net.connection import Closed, Connection
from trio_arena.text import BadText, printable
from trio_arena.tictactoe import wire
from trio_arena.tictactoe.wire import ErrorType

_FATAL = (
    ErrorType.INVALID_NAME,
    ErrorType.UNKNOWN_BOT,
    ErrorType.TOO_LONG,
    ErrorType.SERVER_CLOSING,
)


async def next_reply(connection: Connection) -> wire.Reply:
    """Raises `NetError`, with the server's reason if it gave one, when play cannot go on."""
    try:
        reply = wire.decode_reply(await connection.receive())
    except Closed:
        raise NetError("the server closed the connection") from None
    except BadText as error:
        raise NetError(printable(f"the server's message cannot be understood: {error}")) from None
    if reply.error_type in _FATAL:
        raise NetError(printable(reply.message or reply.error_type))
    return reply
