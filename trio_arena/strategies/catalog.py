"""The built-in bots. These names are the only ones that may come from the network."""

from collections.abc import Callable
from functools import partial

from trio_arena.games.battleships.game import Battleships
from trio_arena.games.catalog import GAMES
from trio_arena.games.interface import AnyGame
from trio_arena.games.tictactoe import TicTacToe
from trio_arena.strategies import tictactoe
from trio_arena.strategies.battleships.best import Best
from trio_arena.strategies.battleships.shooters import Density, Hunter, Scatter
from trio_arena.strategies.bot import Bot, RandomBot


class UnknownBot(ValueError):
    """There is no such built-in bot. The message lists those that there are."""


def bots_for(game: AnyGame) -> dict[str, Callable[[], Bot]]:
    """The bots that can play `game`, weakest first."""
    if isinstance(game, Battleships):
        return {"random": Scatter, "hunter": Hunter, "density": Density, "best": Best}
    bots: dict[str, Callable[[], Bot]] = {"random": partial(RandomBot, game)}
    if isinstance(game, TicTacToe):
        bots.update(greedy=tictactoe.Greedy, best=tictactoe.Best)
    return bots


def strongest(game: AnyGame) -> str:
    return list(bots_for(game))[-1]


def create_bot(game: AnyGame | str, name: str | None = None) -> Bot:
    """Make the built-in bot `name`, or the strongest, for a game or a built-in game's name.

    Raises `ValueError` if there is no such game or bot.
    """
    if isinstance(game, str):
        if game not in GAMES:
            raise ValueError(f"there is no such game; choose from {', '.join(GAMES)}")
        game = GAMES[game]()
    bots = bots_for(game)
    if name is None:
        name = strongest(game)
    if name not in bots:
        raise UnknownBot(f"there is no such bot for {game.name}; choose from {', '.join(bots)}")
    return bots[name]()
