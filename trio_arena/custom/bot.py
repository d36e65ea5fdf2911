"""A bot as a client."""

import trio

from trio_arena.custom import wire
from trio_arena.custom.link import next_message
from trio_arena.engine.bot import RunningBot
from trio_arena.engine.game import AnyGame
from trio_arena.net.connection import Connection
from trio_arena.programs import wire as pipe
from trio_arena.text import printable


async def play(
    connection: Connection, game: AnyGame, running_bot: RunningBot, pace: float = 0
) -> str:
    """Play the next game, and say in a line how it went. Raises `BotFault` or `NetError`."""
    opponent = "the opponent"
    while True:
        message, fields = await next_message(connection, game)
        match message:
            case pipe.Start(_, seat, seed):
                opponent = fields.get("opponent", opponent)
                await running_bot.start(seat, seed)
            case pipe.Place() | pipe.Turn():
                await trio.sleep(pace)
                connection.send(pipe.answer(await running_bot.decide(fields["view"])))
            case pipe.End(result):
                await running_bot.end(result)
                reason = fields.get("reason", "played")
                if reason == "failed" or (result == "loss" and reason in wire.FORFEITS):
                    await next_message(connection, game)  # the error that says what went wrong
                why = "" if reason == "played" else f" ({reason})"
                return printable(f"{result} against {opponent}{why}")
