"""Game servers on trio, and a place to play, test and rank game bots."""

from trio_arena.contest.pipe import run_bot
from trio_arena.games.interface import Game, Result, RuleError
from trio_arena.strategies.bot import Bot
from trio_arena.strategies.catalog import create_bot

__version__ = "0.1.0"
__all__ = ["Bot", "Game", "Result", "RuleError", "__version__", "create_bot", "run_bot"]
