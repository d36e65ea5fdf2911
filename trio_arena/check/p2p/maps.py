"""The maps that cases use, and the maps that a program must print."""

from collections.abc import Iterable, Mapping

from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.grid import CELLS, SIZE, Cell, Ship, groups, surroundings
from trio_arena.games.battleships.rules import P2P

Fleet = tuple[Ship, ...]
Rows = list[str]


def cells(names: str) -> list[Cell]:
    return [cell for cell in map(P2P.parse_cell, names.split()) if cell is not None]


def _fleet(names: str) -> Fleet:
    return tuple(Board(P2P, groups(cells(names))).ships)


_SMALL_SHIPS = "D6 E6  B8 C8  G8 H8  A1  J1  D10  J10"
#: The program's fleet. No ship bends, so that a fault with bent ships shows in one case only.
STRAIGHT = _fleet(f"C2 D2 E2 F2  B4 C4 D4  H4 H5 H6  {_SMALL_SHIPS}")
#: Fleets with an L, a T, an S and a square, each with its ships in the order to shoot them.
BENT = tuple(
    (_fleet(f"{bent} {_SMALL_SHIPS}"), cells(bent))
    for bent in (
        "C2 D2 E2 E3  B4 B5 A5  H4 H5 I5",
        "D3 E3 F3 E2  B3 A3 A4  H5 I5 I4",
        "D2 E2 E3 F3  A4 B4 B5  I4 H4 H5",
        "E2 D2 D3 E3  B5 B4 A4  H5 H4 I4",
    )
)
#: The checker's fleet. Row 10 is empty, so that a program that never shoots there can still win.
OURS = _fleet("B1 C1 C2 C3  E2 F2 G2  I4 I5 H5  A5 A6  E5 F5  C8 D8  J1  C6  G8  J9")
OURS_UPSIDE_DOWN = tuple(
    tuple(Cell(SIZE - 1 - row, column) for row, column in ship) for ship in OURS
)


def ship_cells(fleet: Iterable[Ship]) -> list[Cell]:
    return [cell for ship in fleet for cell in ship]


def water(fleet: Fleet) -> list[Cell]:
    """The empty cells, from the middle outwards, as those are on the board however it is read."""
    empty = set(CELLS).difference(ship_cells(fleet))
    return sorted(empty, key=lambda cell: (max(abs(2 * n - SIZE + 1) for n in cell), cell))


def _draw(marks: Mapping[Cell, str], rest: str) -> Rows:
    return [
        "".join(marks.get(Cell(row, column), rest) for column in range(SIZE)) for row in range(SIZE)
    ]


def own_map(fleet: Fleet, shots: Iterable[Cell] = ()) -> Rows:
    ships = dict.fromkeys(ship_cells(fleet), "#")
    return _draw(ships | {cell: "@" if cell in ships else "~" for cell in shots}, ".")


def opponents_map(board: Board) -> Rows:
    """What the shooter knows of `board`."""
    marks = {shot.cell: "." if shot.result == "miss" else "#" for shot in board.shots}
    for ship in board.ships:
        if all(map(board.was_shot, ship)):
            marks.update(dict.fromkeys(surroundings(ship), "."))
    return _draw(marks, "." if board.all_sunk else "?")
