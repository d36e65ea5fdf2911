"""Drawing boards as lines of text. Colour only adds to what the marks already say."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

import click

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Battleships
from trio_arena.games.battleships.grid import SIZE, Cell, Ship
from trio_arena.games.battleships.rules import RuleSet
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


def both_fleets(game: Battleships, names: Sequence[str]) -> str:
    boards = zip(names, game.boards, strict=True)
    return side_by_side(*(waters(game.rules, name, b.ships, b.shots) for name, b in boards))
