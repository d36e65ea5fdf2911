"""Drawing boards as lines of text. Colour only adds to what the marks already say."""

import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import click

from trio_arena.games import tictactoe
from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Battleships
from trio_arena.games.battleships.grid import SIZE, Cell, Ship
from trio_arena.games.battleships.rules import RuleSet
from trio_arena.games.interface import AnyGame
from trio_arena.text import printable

LEGEND = "# ship   X hit   * sinking shot   o miss"

_MARKS = {"miss": "o", "hit": "X", "sunk": "*"}
_COLOURS = {"#": "cyan", "o": "blue", "X": "red", "*": "red", ".": "bright_black"}
_GUTTER = 6


def waters(rules: RuleSet, title: str, ships: Iterable[Ship], shots: Sequence[Shot]) -> list[str]:
    """One Battleships board, with the last shot picked out. Print it with `click.echo`."""
    marks = {cell: "#" for ship in ships for cell in ship}
    marks.update((shot.cell, _MARKS[shot.result]) for shot in shots)
    last = shots[-1].cell if shots else None
    rows, columns = rules.labels()

    def draw(cell: Cell) -> str:
        mark = marks.get(cell, ".")
        return click.style(mark, fg=_COLOURS[mark], reverse=cell == last)

    lines = [f"   {printable(title)}", "   " + " ".join(columns)]
    for row, label in enumerate(rows):
        lines.append(f"{label:>2} " + " ".join(draw(Cell(row, column)) for column in range(SIZE)))
    return lines


def side_by_side(left: Sequence[str], right: Sequence[str]) -> str:
    width = max(len(click.unstyle(line)) for line in left) + _GUTTER
    return "\n".join(
        first + " " * (width - len(click.unstyle(first))) + second
        for first, second in zip_longest(left, right, fillvalue="")
    )


def own_and_opponent(
    rules: RuleSet, ships: Iterable[Ship], incoming: Sequence[Shot], shots: Sequence[Shot]
) -> str:
    """Both boards as one player knows them."""
    own, other = waters(rules, "Your fleet", ships, incoming), waters(rules, "Opponent", (), shots)
    return side_by_side(own, other)


def noughts_and_crosses(board: Sequence[Sequence[str]]) -> str:
    rows = [
        f"{number}  " + " | ".join(printable(mark) or " " for mark in row)
        for number, row in enumerate(board, 1)
    ]
    return "   1   2   3\n" + "\n  ---+---+---\n".join(rows)


def whole_game(game: AnyGame, names: Sequence[str]) -> str:
    """A game with nothing hidden. Any other game is drawn by its `__str__`, if it has one."""
    if isinstance(game, Battleships):
        return side_by_side(
            *(
                waters(game.rules, name, board.ships, board.shots)
                for name, board in zip(names, game.boards, strict=True)
            )
        )
    if isinstance(game, tictactoe.TicTacToe):
        return noughts_and_crosses(game.board)
    text = repr(game.view(0)) if type(game).__str__ is object.__str__ else str(game)
    return "\n".join(map(printable, text.splitlines()))


class Screen:
    """Shows one picture after another: in place in a terminal, and only the last one elsewhere."""

    def __init__(self) -> None:
        self.live = sys.stdout.isatty()
        self._height = 0

    def pace(self, chosen: float | None, in_terminal: float) -> float:
        """The pause between moves: the one chosen, or else none unless a person is watching."""
        return chosen if chosen is not None else in_terminal if self.live else 0

    def show(self, picture: str, *, last: bool = False) -> None:
        if self.live and self._height:
            picture = f"\x1b[{self._height}F\x1b[J{picture}"
        if self.live or last:
            click.echo(picture)
        self._height = 0 if last else picture.count("\n") + 1
