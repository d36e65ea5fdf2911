"""What a bot is: four methods, one for each message of the bot pipe."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

from trio_arena.games.battleships.game import Fleet, View
from trio_arena.games.battleships.grid import Cell
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import RULE_SETS
from trio_arena.games.interface import AnyGame


class Bot(ABC):
    """A player of many games, one after another. A subclass needs only `turn`."""

    game: str
    seat: int
    rng: Random

    def start(self, game: str, seat: int, seed: int) -> None:
        """A game begins. A bot that draws only from `self.rng` plays repeatably."""
        self.game = game
        self.seat = seat
        self.rng = Random(seed)

    def place(self) -> Sequence[Sequence[tuple[int, int]]]:
        """Return a Battleships fleet: for each ship, its (row, column) cells."""
        return random_fleet(RULE_SETS[self.game], self.rng)

    @abstractmethod
    def turn(self, view: Any) -> Any:
        """Return the action to take."""

    def end(self, result: str) -> None:  # noqa: B027 - optional by design
        """The game ended in a "win", a "loss" or a "draw"."""


def is_placing(view: object) -> bool:
    """Whether a bot with this view is due `place` instead of `turn`."""
    return isinstance(view, View) and view.placing


def decide(bot: Bot, view: object) -> Any:
    """Ask `bot` for whatever is due, and return it as an action."""
    if is_placing(view):
        return Fleet(tuple(tuple(Cell(*cell) for cell in ship) for ship in bot.place()))
    return bot.turn(view)


class RandomBot(Bot):
    """Picks any legal move."""

    def __init__(self, rules: AnyGame) -> None:
        self._rules = rules

    def turn(self, view: Any) -> Any:
        return self.rng.choice(self._rules.legal_actions(view))
