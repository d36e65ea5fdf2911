"""What follows for certain from a player's own shots."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import attrs

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.grid import CELLS, bits, groups, mask, surroundings
from trio_arena.games.battleships.rules import RuleSet
from trio_arena.strategies.battleships.tables import table

_ALL_CELLS = mask(CELLS)
_MOST_READINGS = 200

# The sinking cell's number, the mask of hits until then, and the length if it was told.
_Sinking = tuple[int, int, int | None]


@attrs.frozen
class Chart:
    """Each field but `afloat` is a mask of cells."""

    tried: int
    #: Hits that may belong to a ship that still floats.
    wounded: int
    #: Cells where no floating ship can be.
    closed: int
    #: The lengths of the ships that may still float.
    afloat: tuple[int, ...]

    def targets(self) -> list[int]:
        """The numbers of the cells worth a shot. False answers can close them all, so: any."""
        untried = _ALL_CELLS & ~self.tried
        return bits(untried & ~self.closed or untried or _ALL_CELLS)


def read_chart(rules: RuleSet, shots: Sequence[Shot]) -> Chart:
    """Deduce what can be. Answers that no fleet could give lead to a poor chart, not an error."""
    tried = hits = 0
    sinkings: list[_Sinking] = []
    for shot in shots:
        number = shot.cell.number
        if tried >> number & 1:
            continue
        tried |= 1 << number
        if shot.result != "miss":
            hits |= 1 << number
        if shot.result == "sunk":
            sinkings.append((number, hits, shot.length))
    find_wrecks = _wrecks_that_may_touch if rules.may_touch else _wrecks_apart
    wrecks, afloat = find_wrecks(rules, tuple(sinkings))
    return Chart(tried, hits & ~wrecks, tried & ~hits | wrecks, afloat)


@lru_cache(maxsize=512)
def _wrecks_apart(rules: RuleSet, sinkings: tuple[_Sinking, ...]) -> tuple[int, tuple[int, ...]]:
    """A sunk ship is the whole group of hits that it is in, and the water around it is closed."""
    closed, afloat = 0, Counter(rules.fleet)
    for number, hits, _ in sinkings:
        ship = next(g for g in groups(CELLS[n] for n in bits(hits)) if CELLS[number] in g)
        closed |= mask(ship) | mask(surroundings(ship))
        afloat[len(ship)] -= 1
    return closed, tuple(afloat.elements())


@lru_cache(maxsize=512)
def _wrecks_that_may_touch(
    rules: RuleSet, sinkings: tuple[_Sinking, ...]
) -> tuple[int, tuple[int, ...]]:
    """Try each reading of which ships sank, and keep what all of them agree on."""
    readings = [(0, rules.fleet)]
    for number, hits, told in sinkings:
        extended = {
            (wrecks | ship.mask, left[:index] + left[index + 1 :])
            for wrecks, left in readings
            for index, length in enumerate(left)
            if told in (None, length)
            for ship in table(rules, length).members(table(rules, length).covering[number])
            if not ship.mask & (wrecks | ~hits)
        }
        readings = sorted(extended)[:_MOST_READINGS] or [
            (wrecks | 1 << number, left) for wrecks, left in readings
        ]
    agreed, afloat = _ALL_CELLS, Counter[int]()
    for wrecks, left in readings:
        agreed &= wrecks
        afloat |= Counter(left)
    return agreed, tuple(afloat.elements())
