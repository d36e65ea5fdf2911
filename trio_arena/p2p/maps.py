"""Map files: a fleet as ten rows of `.` and `#`, in the many ways that people save one."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships.grid import CELLS, SIZE, Cell, Ship, groups
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.limits import KIB
from trio_arena.text import decode_file, printable

_WATER, _SHIP = ".", "#"
_LARGEST_FILE = 64 * KIB
_LABELLED = re.compile(
    # A dot belongs to the label, as in "1. ..#", only if a whole row follows it.
    r"(?:(?P<label>[0-9]{1,2}|[A-J](?=[.#]{10}))(?:[:)]|\.(?=[.#]{10}$))?)?"
    r"(?P<cells>.*?)(?:(?<=[.#]{10})[0-9]{1,2})?"
)


class BadMap(Exception):
    """The map cannot be used. The message gives the cause, and the cells or the line."""


@attrs.frozen
class _Line:
    number: int
    label: str
    cells: str

    @property
    def strays(self) -> list[int]:
        """Where it has anything but water and ships."""
        return [index for index, mark in enumerate(self.cells) if mark not in (_WATER, _SHIP)]


def load_map(path: Path) -> list[Ship]:
    """Read a legal fleet from a file, or raise a `BadMap` that names the file."""
    try:
        with path.open("rb") as file:
            return parse_map(file.read(_LARGEST_FILE + 1))
    except OSError as error:
        cause = (error.strerror or "cannot be read").lower()
    except BadMap as error:
        cause = str(error)
    raise BadMap(printable(f"{path}: {cause}"))


def parse_map(data: bytes) -> list[Ship]:
    """Read a legal fleet, or raise `BadMap`."""
    if len(data) > _LARGEST_FILE:
        raise BadMap("the file is too large to be a map")
    marks = _join(_find_rows(_read_lines(data)))
    ships = groups(cell for cell, mark in zip(CELLS, marks, strict=True) if mark == _SHIP)
    try:
        P2P.check_fleet(ships)
    except RuleError as error:
        raise BadMap(str(error)) from None
    return ships


def fleet_marks(fleet: Iterable[Ship]) -> dict[Cell, str]:
    return {cell: _SHIP for ship in fleet for cell in ship}


def draw(marks: Mapping[Cell, str], elsewhere: str = _WATER) -> list[str]:
    """Ten rows of ten marks."""
    return [
        "".join(marks.get(Cell(row, column), elsewhere) for column in range(SIZE))
        for row in range(SIZE)
    ]


def _read_lines(data: bytes) -> list[_Line]:
    # Only a title can hold anything but ASCII, so a wrong guess at the encoding costs nothing.
    text = decode_file(data, errors="replace")
    if "\0" in text:
        raise BadMap("this is not a text file; save it as UTF-8")
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        match = _LABELLED.fullmatch("".join(line.replace("|", " ").split()))
        if match and match["cells"]:
            lines.append(_Line(number, match["label"] or "", match["cells"]))
    return lines


def _find_rows(lines: list[_Line]) -> list[_Line]:
    """Leave out the titles and labels above and below the grid."""
    rows = [line for line in lines if not line.strays and len(line.cells) in (SIZE, len(CELLS))]
    if sum(len(row.cells) for row in rows) != len(CELLS):
        # Take in the lines that are mostly cells, so that a slip in the first row is named.
        rows = [line for line in lines if len(line.strays) < len(line.cells) / 2]
    if not rows:
        raise BadMap(f"there is no grid of '{_WATER}' for water and '{_SHIP}' for ships")
    return lines[lines.index(rows[0]) : lines.index(rows[-1]) + 1]


def _join(rows: list[_Line]) -> str:
    """Check the grid's shape, and return its hundred marks."""
    width = SIZE if len(rows) > 1 else len(CELLS)
    for index, row in enumerate(rows):
        if row.strays:
            at = index * SIZE + row.strays[0]
            on_board = row.strays[0] < width and at < len(CELLS)
            cell = f" at {P2P.cell_name(CELLS[at])}" if on_board else ""
            raise BadMap(
                f"line {row.number} has '{row.cells[row.strays[0]]}'{cell}; "
                f"write '{_WATER}' for water and '{_SHIP}' for a ship"
            )
        if len(row.cells) != width:
            what = f"row {index + 1}" if len(rows) > 1 else "the only row"
            raise BadMap(
                f"{what} (line {row.number}) has {len(row.cells)} cells instead of {width}"
            )
    if len(rows) not in (1, SIZE):
        raise BadMap(f"there are {len(rows)} rows instead of {SIZE}")
    labels = [row.label.zfill(2) for row in rows if row.label]
    if labels != sorted(set(labels)):
        raise BadMap(f"the rows are not labelled in order; they run 1 to {SIZE} from the top")
    return "".join(row.cells for row in rows)
