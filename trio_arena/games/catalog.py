"""The built-in games, by the name that commands and stored games use."""

from collections.abc import Callable
from functools import partial

from trio_arena.games.battleships.game import Battleships
from trio_arena.games.battleships.rules import RULE_SETS
from trio_arena.games.interface import AnyGame
from trio_arena.games.relay import Relay
from trio_arena.games.tictactoe import TicTacToe
from trio_arena.games.warfare import Warfare

GameFactory = Callable[[], AnyGame]

#: The two-player games that bots play.
GAMES: dict[str, GameFactory] = {
    TicTacToe.name: TicTacToe,
    **{name: partial(Battleships, rules) for name, rules in RULE_SETS.items()},
}

#: Every built-in game that can be stored and replayed.
STORED: dict[str, GameFactory] = {**GAMES, Warfare.name: Warfare, Relay.name: Relay}
