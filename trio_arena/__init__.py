"""Game servers on trio, and a place to play, test and rank game bots."""

from importlib import import_module
from typing import TYPE_CHECKING

from trio_arena.engine.bot import Bot
from trio_arena.engine.game import Game, Result, RuleError
from trio_arena.referee.bot_side import run_bot
from trio_arena.referee.game_loading import new_game
from trio_arena.referee.python_bots import create_bot

if TYPE_CHECKING:
    from trio_arena.leagues.one_match import play_match
else:

    def __getattr__(name):
        # A match needs trio and the store, and training numpy, which every bot would wait for.
        if name == "rl":
            return import_module("trio_arena.rl")
        if name != "play_match":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from trio_arena.leagues.one_match import play_match

        return play_match

    def __dir__():
        return [*globals(), "play_match"]


__version__ = "0.3.0"
__all__ = [
    "Bot",
    "Game",
    "Result",
    "RuleError",
    "__version__",
    "create_bot",
    "new_game",
    "play_match",
    "run_bot",
]
