from collections import Counter
from copy import copy
from itertools import product

import pytest

from trio_arena.engine.game import GameOver, NotYourTurn, Result, RuleError
from trio_arena.games.tictactoe.rules import Move, TicTacToe, has_won

LINES = [
    *({(line, column) for column in range(3)} for line in range(3)),
    *({(line, column) for line in range(3)} for column in range(3)),
    {(0, 0), (1, 1), (2, 2)},
    {(0, 2), (1, 1), (2, 0)},
]


def played(*cells):
    game = TicTacToe()
    for cell in cells:
        game.apply(game.turn, Move(*cell))
    return game


def test_exactly_the_eight_lines_win():
    for marks in product(["X", "O"], repeat=9):
        board = (marks[:3], marks[3:6], marks[6:])
        held = {divmod(index, 3) for index, mark in enumerate(marks) if mark == "X"}
        assert has_won(board, "X") == any(line <= held for line in LINES)


def test_the_game_has_its_known_numbers_of_positions_and_endings():
    seen, frontier = {}, [TicTacToe()]
    while frontier:
        game = frontier.pop()
        if seen.setdefault(game.board, game) is game and game.result is None:
            for move in game.legal_actions(game.view(game.turn)):
                frontier.append(copy(game))
                frontier[-1].apply(game.turn, move)
    endings = Counter(game.result for game in seen.values() if game.result)
    assert len(seen) == 5478
    assert endings == {Result(0): 626, Result(1): 316, Result(None): 16}


@pytest.mark.parametrize("cell", [(2, 2), (0, 1), (1, 0), (4, 1), (1, 4), (-1, -1)])
def test_a_taken_or_missing_cell_is_refused_and_changes_nothing(cell):
    game = played((2, 2))
    with pytest.raises(RuleError):
        game.apply(1, Move(*cell))
    assert (game.board, game.turn) == (played((2, 2)).board, 1)


def test_nobody_moves_out_of_turn_or_after_the_end():
    with pytest.raises(NotYourTurn):
        TicTacToe().apply(1, Move(1, 1))
    with pytest.raises(GameOver):
        played((1, 1), (2, 1), (1, 2), (2, 2), (1, 3)).apply(1, Move(2, 3))


def test_a_view_is_indexed_by_line_then_column_and_never_changes():
    game = played((1, 3))
    view = game.view(1)
    game.apply(1, Move(3, 1))
    assert (view.mark, view.board) == ("O", (("", "", "X"), ("", "", ""), ("", "", "")))
