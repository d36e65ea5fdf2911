"""The 10x10 grid, and the shapes that cells make on it."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

SIZE = 10


class Cell(NamedTuple):
    """Rows count from the top and columns from the left, both from 0."""

    row: int
    column: int

    @property
    def on_board(self) -> bool:
        return 0 <= self.row < SIZE and 0 <= self.column < SIZE

    @property
    def number(self) -> int:
        """This cell's place in `CELLS`, and its bit in a mask."""
        return self.row * SIZE + self.column


Ship = tuple[Cell, ...]

CELLS = tuple(Cell(row, column) for row in range(SIZE) for column in range(SIZE))
DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_CORNERS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def _steps(cell: Cell, steps: Iterable[tuple[int, int]]) -> tuple[Cell, ...]:
    reached = (Cell(cell.row + down, cell.column + right) for down, right in steps)
    return tuple(other for other in reached if other.on_board)


@cache
def sides(cell: Cell) -> tuple[Cell, ...]:
    """The cells that share a side with `cell`."""
    return _steps(cell, DIRECTIONS.values())


@cache
def neighbours(cell: Cell) -> tuple[Cell, ...]:
    """The cells that share a side or a corner with `cell`."""
    return sides(cell) + _steps(cell, _CORNERS)


def surroundings(cells: Iterable[Cell]) -> set[Cell]:
    """The cells that touch `cells`, corners included, and are not among them."""
    inside = set(cells)
    return {other for cell in inside for other in neighbours(cell)} - inside


def line(start: Cell, direction: str, length: int) -> Ship:
    """A straight run of cells, which may leave the board."""
    down, right = DIRECTIONS[direction]
    return tuple(Cell(start.row + down * i, start.column + right * i) for i in range(length))


def is_straight(ship: Ship) -> bool:
    return len({cell.row for cell in ship}) == 1 or len({cell.column for cell in ship}) == 1


def groups(cells: Iterable[Cell]) -> list[Ship]:
    """Split cells into the groups that join by their sides, in reading order."""
    left = set(cells)
    found = []
    while left:
        group = [min(left)]
        left.remove(group[0])
        for cell in group:
            joined = left.intersection(sides(cell))
            left -= joined
            group.extend(joined)
        found.append(tuple(sorted(group)))
    return found


def mask(cells: Iterable[Cell]) -> int:
    """A set of distinct cells as one integer, with a bit for each."""
    return sum(1 << cell.number for cell in cells)


def bits(number: int) -> list[int]:
    """The positions of the bits that are set, lowest first."""
    found = []
    while number:
        lowest = number & -number
        found.append(lowest.bit_length() - 1)
        number ^= lowest
    return found
