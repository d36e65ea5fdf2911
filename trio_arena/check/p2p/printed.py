"""Reading the maps in a program's output, however they are labelled and laid out."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import attrs

from trio_arena.check.p2p.maps import Rows
from trio_arena.games.battleships.grid import SIZE

# Wrong marks are let in, so that a report can say which cell is wrong.
_ROWS = re.compile(r"(?:[.#~@?*xXoO]{10}){1,2}")
# Colours, labels, and the lines of a grid.
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|[\s0-9A-Ja-j|:()\[\]\u2500-\u257f]")
_NO_SHIP = ".?~"


@attrs.frozen
class Row:
    #: The number of the line that it is on.
    line: int
    cells: str


def rows_in(lines: Sequence[str]) -> list[Row]:
    """The rows of all maps. Of two maps side by side, all of the left one comes first."""
    bare = ((number, _DECORATION.sub("", line)) for number, line in enumerate(lines))
    found = [Row(number, cells) for number, cells in bare if _ROWS.fullmatch(cells)]
    return [
        row for _, alike in groupby(found, lambda r: len(r.cells)) for row in _apart(list(alike))
    ]


def _apart(rows: Sequence[Row]) -> Iterator[Row]:
    for top in range(0, len(rows), SIZE):
        for left in range(0, len(rows[top].cells), SIZE):
            yield from (Row(r.line, r.cells[left : left + SIZE]) for r in rows[top : top + SIZE])


def cells_of(rows: Sequence[Row]) -> Rows:
    return [row.cells for row in rows]


def transposed(rows: Rows) -> Rows:
    return ["".join(column) for column in zip(*rows, strict=True)]


def likeness(printed: Rows, due: Rows) -> tuple[int, int]:
    """How near `printed` is to `due`, either way round: by its ships, and then by its marks."""

    def points(form: Rows) -> tuple[int, int]:
        pairs = list(zip("".join(printed), "".join(form), strict=False))
        ships = sum((mark in _NO_SHIP) == (other in _NO_SHIP) for mark, other in pairs)
        return ships, sum(mark == other for mark, other in pairs)

    return max(points(due), points(transposed(due)))


def differs_only_in_marks(printed: Rows, due: Rows) -> bool:
    """Whether each printed mark always stands for one mark of `due`, and none for the unknown."""
    pairs = set(zip("".join(printed), "".join(due), strict=False))
    marks = {mark for mark, _ in pairs}
    return len(printed) == len(due) and len(pairs) == len(marks) and "?" not in marks
