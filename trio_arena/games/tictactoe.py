"""Tic-tac-toe. Seat 0 is X and moves first."""

import attrs

from trio_arena.games.interface import Game, Result, RuleError

MARKS = ("X", "O")

Board = tuple[tuple[str, ...], ...]

EMPTY_BOARD: Board = (("", "", ""),) * 3


@attrs.frozen
class Move:
    """A cell to mark. Both numbers are 1 to 3."""

    line: int
    column: int


@attrs.frozen
class View:
    mark: str
    board: Board


_MOVES = tuple(tuple(Move(line, column) for column in (1, 2, 3)) for line in (1, 2, 3))


def free_cells(board: Board) -> list[Move]:
    return [
        move
        for moves, row in zip(_MOVES, board, strict=True)
        for move, mark in zip(moves, row, strict=True)
        if not mark
    ]


def marked(board: Board, move: Move, mark: str) -> Board:
    """Return `board` with `mark` written in."""
    line, column = move.line - 1, move.column - 1
    row = board[line]
    return (*board[:line], (*row[:column], mark, *row[column + 1 :]), *board[line + 1 :])


def has_won(board: Board, mark: str) -> bool:
    (a, b, c), (d, e, f), (g, h, i) = board
    return (
        (e == mark and (d == e == f or b == e == h or a == e == i or c == e == g))
        or (a == mark and (a == b == c or a == d == g))
        or (i == mark and (g == h == i or c == f == i))
    )


class TicTacToe(Game[Move, View]):
    name = "tictactoe"
    action_type = Move
    view_type = View

    def __init__(self) -> None:
        self.board = EMPTY_BOARD
        self._free = 9

    def play(self, seat: int, action: Move) -> None:
        if not (1 <= action.line <= 3 and 1 <= action.column <= 3):
            raise RuleError("line and column must each be 1, 2 or 3")
        if self.board[action.line - 1][action.column - 1]:
            raise RuleError(f"line {action.line}, column {action.column} is already taken")
        self.board = marked(self.board, action, MARKS[seat])
        self._free -= 1
        self.turn = 1 - seat
        if has_won(self.board, MARKS[seat]):
            self.result = Result(seat)
        elif not self._free:
            self.result = Result(None)

    def view(self, seat: int) -> View:
        return View(MARKS[seat], self.board)

    def legal_actions(self, view: View) -> list[Move]:
        return free_cells(view.board)

    def public_view(self) -> object:
        return {"board": self.board}
