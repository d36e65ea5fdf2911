"""Tic-tac-toe in the catalogue."""

from trio_arena.engine.entry import Entry
from trio_arena.engine.mcts import Mcts
from trio_arena.games.tictactoe.bots import Best, Greedy
from trio_arena.games.tictactoe.drawing import noughts_and_crosses
from trio_arena.games.tictactoe.rules import TicTacToe

ENTRY = Entry(
    new=TicTacToe,
    title="Tic-tac-toe",
    blurb="Take turns to mark a square of a three by three grid. Three in a line wins.",
    bots={"greedy": Greedy, "mcts": Mcts, "best": Best},
    default_bot="best",
    draw=lambda game, names: noughts_and_crosses(game.board),
    frames=lambda game: lambda seat, events: {"board": game.board},
)
