"""A bot as the user names it, behind one interface whatever form it takes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol

import trio

from trio_arena.games.interface import AnyGame
from trio_arena.strategies.bot import Bot, decide
from trio_arena.strategies.catalog import UnknownBot, create_bot, strongest


class BadBot(Exception):
    """The bot cannot be found or started. The message is for the user."""


class BotFault(Exception):
    """The bot broke down during a game. The message gives the reason."""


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
    try:
        bot = create_bot(game, spec)
    except UnknownBot as error:
        raise BadBot(str(error)) from None
    yield _InThread(spec or strongest(game), bot, game)
