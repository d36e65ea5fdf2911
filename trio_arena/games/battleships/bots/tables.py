"""Sets of placements as big integers, so that counting is `&` and `bit_count()`."""

from collections.abc import Iterable
from functools import cache

import attrs

from trio_arena.games.battleships.grid import CELLS, SIZE, bits, mask
from trio_arena.games.battleships.placements import Placement, placements
from trio_arena.games.battleships.rules import RuleSet

ALL_CELLS = mask(CELLS)
EDGE = mask(cell for cell in CELLS if {0, SIZE - 1} & set(cell))
CORNERS = mask(cell for cell in CELLS if {0, SIZE - 1} >= set(cell))


@attrs.frozen(eq=False)
class PlacementTable:
    """Every placement under one rule set. A ship is an index, and so a bit in a set of ships."""

    rules: RuleSet
    placements: tuple[Placement, ...]
    #: For each length, the set of ships that long.
    of_length: dict[int, int]
    #: For each cell's number, the set of ships that cover it.
    covering: tuple[int, ...]
    #: For each cell's number, the set of ships that keep it empty by touching it.
    bordering: tuple[int, ...]
    #: For each ship, the numbers of its cells.
    cells: tuple[tuple[int, ...], ...]
    #: For each ship, the numbers of the cells that it keeps empty.
    border: tuple[tuple[int, ...], ...]
    #: For each ship, the set of ships that may share a board with it.
    compatible: tuple[int, ...]
    #: Each ship, by the mask of its cells.
    ship_with: dict[int, int]

    @property
    def everything(self) -> int:
        return (1 << len(self.placements)) - 1

    def through(self, cells: int) -> int:
        """The set of ships that cover any cell of a mask."""
        return _union(self.covering[number] for number in bits(cells))

    def of_lengths(self, lengths: Iterable[int]) -> int:
        return _union(self.of_length[length] for length in lengths)


@cache
def table_for(rules: RuleSet) -> PlacementTable:
    """Built once, and shared by every bot."""
    ships: list[Placement] = []
    of_length = {}
    for length in sorted(set(rules.fleet)):
        options = placements(rules, length)
        of_length[length] = ((1 << len(options)) - 1) << len(ships)
        ships += options
    cells = tuple(tuple(bits(ship.mask)) for ship in ships)
    border = tuple(tuple(bits(ship.claim & ~ship.mask)) for ship in ships)
    covering, bordering = _by_cell(cells), _by_cell(border)
    everything = _union(of_length.values())
    compatible = tuple(
        everything ^ _union(covering[number] | bordering[number] for number in numbers)
        for numbers in cells
    )
    ship_with = {placement.mask: ship for ship, placement in enumerate(ships)}
    return PlacementTable(
        rules, tuple(ships), of_length, covering, bordering, cells, border, compatible, ship_with
    )


@cache
def without(lengths: tuple[int, ...], length: int) -> tuple[int, ...]:
    """The lengths of a fleet, less one ship."""
    index = lengths.index(length)
    return lengths[:index] + lengths[index + 1 :]


def _by_cell(numbers_by_ship: Iterable[Iterable[int]]) -> tuple[int, ...]:
    sets = [0] * len(CELLS)
    for ship, numbers in enumerate(numbers_by_ship):
        bit = 1 << ship
        for number in numbers:
            sets[number] |= bit
    return tuple(sets)


def _union(sets: Iterable[int]) -> int:
    found = 0
    for members in sets:
        found |= members
    return found
