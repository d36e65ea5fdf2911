"""A bot as a client."""

import trio

from trio_arena.contest import wire as pipe
from trio_arena.contest.entrants import Entrant
from trio_arena.custom import wire
from trio_arena.custom.link import next_message
from trio_arena.games.interface import AnyGame
from trio_arena.net.connection import Connection
from trio_arena.text import printable


async def play(connection: Connection, game: AnyGame, entrant: Entrant, pace: float = 0) -> str:
    """Play the next game, and say in a line how it went. Raises `BotFault` or `NetError`."""
    opponent = "the opponent"
    while True:
        message, fields = await next_message(connection, game)
        match message:
            case pipe.Start(_, seat, seed):
                opponent = fields.get("opponent", opponent)
                await entrant.start(seat, seed)
            case pipe.Place() | pipe.Turn():
                await trio.sleep(pace)
                connection.send(pipe.answer(await entrant.decide(fields["view"])))
            case pipe.End(result):
                await entrant.end(result)
                reason = fields.get("reason", "played")
                if reason == "failed" or (result == "loss" and reason in wire.FORFEITS):
                    await next_message(connection, game)  # the error that says what went wrong
                why = "" if reason == "played" else f" ({reason})"
                return printable(f"{result} against {opponent}{why}")
