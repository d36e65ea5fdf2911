"""One player's waters: the ships, and the shots that have fallen there."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

import attrs

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships.grid import CELLS, Cell, Ship
from trio_arena.games.battleships.rules import RuleSet

Outcome = Literal["miss", "hit", "sunk"]


@attrs.frozen
class Shot:
    """A shot and its answer. `length` is the sunk ship's, where the rules tell it."""

    row: int
    column: int
    result: Outcome
    length: int | None = None

    @property
    def cell(self) -> Cell:
        return Cell(self.row, self.column)


# A server holds a million shots, of few kinds. Sharing them keeps the collector's pauses short.
_CELLS = {cell: cell for cell in CELLS}
_shot = cache(Shot)


class Board:
    def __init__(self, rules: RuleSet, fleet: Iterable[Ship] | None = None) -> None:
        """Start empty, or with a whole fleet in any order. An illegal one raises `RuleError`."""
        self.rules = rules
        self.ships: list[Ship] = []
        self.shots: list[Shot] = []
        self._ship_at: dict[Cell, Ship] = {}
        self._shot_at: set[Cell] = set()
        if fleet is not None:
            ships = sorted(fleet, key=len, reverse=True)
            rules.check_fleet(ships)
            for ship in ships:
                self._add(ship)

    @property
    def next_length(self) -> int | None:
        """The length of the ship to place next, or None once the fleet is whole."""
        fleet = self.rules.fleet
        return fleet[len(self.ships)] if len(self.ships) < len(fleet) else None

    @property
    def all_sunk(self) -> bool:
        return self._shot_at.issuperset(self._ship_at)

    def place(self, ship: Ship) -> None:
        if len(ship) != self.next_length:
            raise RuleError(f"the next ship has length {self.next_length}, not {len(ship)}")
        self.rules.check_ship(ship, self.ships)
        self._add(ship)

    def was_shot(self, cell: Cell) -> bool:
        return cell in self._shot_at

    def shoot(self, cell: Cell) -> Shot:
        """Answer a shot by the board as it then stands, so that a repeat does no new damage."""
        if cell not in _CELLS:
            raise RuleError("that shot is off the board")
        cell = _CELLS[cell]
        self._shot_at.add(cell)
        ship = self._ship_at.get(cell)
        if ship is None:
            shot = _shot(*cell, "miss")
        elif self._shot_at.issuperset(ship):
            shot = _shot(*cell, "sunk", len(ship) if self.rules.sinking_tells_length else None)
        else:
            shot = _shot(*cell, "hit")
        self.shots.append(shot)
        return shot

    def _add(self, ship: Ship) -> None:
        self.ships.append(ship)
        self._ship_at.update(dict.fromkeys(ship, ship))
