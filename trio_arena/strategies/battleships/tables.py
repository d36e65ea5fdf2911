"""Sets of placements as big integers, so that counting is `&` and `bit_count()`."""

from functools import cache

import attrs

from trio_arena.games.battleships.grid import CELLS, bits
from trio_arena.games.battleships.placements import Placement, placements
from trio_arena.games.battleships.rules import RuleSet


@attrs.frozen
class Table:
    """The placements of one length. Bit `i` of a set stands for `placements[i]`."""

    placements: tuple[Placement, ...]
    #: For each cell's number, the set of placements that cover it.
    covering: tuple[int, ...]

    def through(self, cells: int) -> int:
        """The set of placements that cover any cell of a mask."""
        found = 0
        for number in bits(cells):
            found |= self.covering[number]
        return found

    def avoiding(self, cells: int) -> int:
        """The set of placements that cover no cell of a mask."""
        return ((1 << len(self.placements)) - 1) & ~self.through(cells)

    def members(self, chosen: int) -> list[Placement]:
        return [self.placements[index] for index in bits(chosen)]


@cache
def table(rules: RuleSet, length: int) -> Table:
    options = placements(rules, length)
    covering = [0] * len(CELLS)
    for index, placement in enumerate(options):
        for cell in placement.cells:
            covering[cell.number] |= 1 << index
    return Table(options, tuple(covering))
