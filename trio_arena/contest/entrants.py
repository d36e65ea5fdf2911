"""A bot as the user names it, behind one interface whatever form it takes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol

import trio

from trio_arena.contest.faults import BadBot, BotFault
from trio_arena.contest.piped import Allowance, open_piped
from trio_arena.contest.specs import read_spec
from trio_arena.games.interface import AnyGame
from trio_arena.strategies.bot import Bot, decide
from trio_arena.strategies.catalog import create_bot, strongest

__all__ = ["BadBot", "BotFault", "Entrant", "open_entrant"]

#: A server has a clock of its own, so a client only needs to notice a bot that will never answer.
_IN_A_CLIENT = Allowance(move_seconds=30, memory_mb=0)


class Entrant(Protocol):
    """Plays games one after another, without blocking the event loop. Raises `BotFault`."""

    #: Short and printable, so that it can serve as a player's name.
    name: str

    async def start(self, seat: int, seed: int) -> None: ...

    async def decide(self, view: Any) -> Any:
        """Return the action for `view`, which is a `Fleet` when Battleships are to be placed."""

    async def end(self, result: str) -> None: ...


class _InThread:
    def __init__(self, name: str, bot: Bot, game: AnyGame) -> None:
        self.name = name
        self._bot = bot
        self._game = game

    async def start(self, seat: int, seed: int) -> None:
        self._bot.start(self._game.name, seat, seed)

    async def decide(self, view: Any) -> Any:
        return await trio.to_thread.run_sync(decide, self._bot, view, abandon_on_cancel=True)

    async def end(self, result: str) -> None:
        self._bot.end(result)


@asynccontextmanager
async def open_entrant(spec: str | None, game: AnyGame) -> AsyncIterator[Entrant]:
    """Make the bot that the user typed, or the strongest. Never pass text from the network.

    Raises `BadBot`. Leaving the block ends whatever was started for the bot.
    """
    named = read_spec(strongest(game) if spec is None else spec, game)
    if not named.command:
        yield _InThread(named.name, create_bot(game, named.name), game)
        return
    async with open_piped(named, game, _IN_A_CLIENT) as bot:
        try:
            await bot.launch()
        except BotFault as fault:
            raise BadBot(str(fault)) from None
        yield bot
