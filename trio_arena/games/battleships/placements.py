"""Every way that a ship can lie on the board, and fleets drawn from those."""

from collections.abc import Sequence
from functools import cache
from random import Random

import attrs

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships.grid import CELLS, Ship, is_straight, mask, sides, surroundings
from trio_arena.games.battleships.rules import RuleSet

_ATTEMPTS = 1000


@attrs.frozen
class Placement:
    cells: Ship
    mask: int
    #: The cells that no other ship may use: its own, and where ships may not touch, those around.
    claim: int


def _claim(rules: RuleSet, ship: Ship) -> int:
    return mask(ship) | (0 if rules.may_touch else mask(surroundings(ship)))


@cache
def placements(rules: RuleSet, length: int) -> tuple[Placement, ...]:
    """Every distinct shape and position of one ship, in a fixed order."""
    ships: set[Ship]
    if length == 1:
        ships = {(cell,) for cell in CELLS}
    else:
        ships = {
            tuple(sorted((*shorter.cells, added)))
            for shorter in placements(rules, length - 1)
            for cell in shorter.cells
            for added in sides(cell)
            if added not in shorter.cells
        }
    return tuple(
        Placement(ship, mask(ship), _claim(rules, ship))
        for ship in sorted(ships)
        if rules.may_bend or is_straight(ship)
    )


def open_placements(rules: RuleSet, ships: Sequence[Ship]) -> list[Placement]:
    """Where the next ship of the fleet may lie, beside the `ships` already placed."""
    claimed = 0
    for ship in ships:
        claimed |= _claim(rules, ship)
    return [p for p in placements(rules, rules.fleet[len(ships)]) if not p.mask & claimed]


def random_fleet(rules: RuleSet, rng: Random, placed: Sequence[Ship] = ()) -> tuple[Ship, ...]:
    """Draw a fleet, or the rest of one: each ship in turn, uniformly from where it may lie."""
    for _ in range(_ATTEMPTS):
        ships = list(placed)
        while len(ships) < len(rules.fleet) and (choices := open_placements(rules, ships)):
            ships.append(rng.choice(choices).cells)
        if len(ships) == len(rules.fleet):
            return tuple(ships)
    raise RuleError("the ships placed so far leave no room for the rest")
