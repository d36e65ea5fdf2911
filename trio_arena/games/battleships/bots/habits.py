"""What earlier games tell of an opponent: where it hides its ships, and where it looks last."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.bots import tuning
from trio_arena.games.battleships.bots.evidence import Evidence
from trio_arena.games.battleships.bots.tables import PlacementTable, without
from trio_arena.games.battleships.grid import CELLS, SIZE, Ship, bits, mask, surroundings
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import RuleSet

#: For each cell's number, a key that it shares with its mirror images.
_MIRRORED = [tuple(sorted(min(at, SIZE - 1 - at) for at in cell)) for cell in CELLS]
_FLEETS_SAMPLED = 200


class HidingHabits:
    """How often the opponent's ships of each length were on each cell, beside a random fleet's."""

    def __init__(self, table: PlacementTable) -> None:
        self._table = table
        self._found = {length: [0.0] * len(CELLS) for length in table.of_length}
        self._expected = {length: [0.0] * len(CELLS) for length in table.of_length}
        #: By length and cell, how many times likelier a ship is there than in a random fleet.
        self.odds = {length: [1.0] * len(CELLS) for length in table.of_length}

    def learn(self, evidence: Evidence) -> None:
        """Take in one game. Only cells whose content is known count, since a loser sees few."""
        table, known = self._table, evidence.tried & ~evidence.hits
        for ship in _wrecks(evidence):
            known |= table.placements[ship].claim
            for number in table.cells[ship]:
                self._found[len(table.cells[ship])][number] += 1
        for length, usual in _usual_chances(table.rules).items():
            found, expected = self._found[length], self._expected[length]
            for number in bits(known):
                expected[number] += usual[number]
            self.odds[length] = _odds(found, expected)
            for counts in found, expected:
                counts[:] = [count * tuning.MEMORY for count in counts]


def _odds(found: Sequence[float], expected: Sequence[float]) -> list[float]:
    """A cell goes by its mirror images, and they by a random fleet, until its own count tells."""
    found_alike, expected_alike = _pooled(found), _pooled(expected)
    odds = []
    for number in range(len(CELLS)):
        alike = (found_alike[number] + tuning.DOUBT) / (expected_alike[number] + tuning.DOUBT)
        odds.append((found[number] + tuning.DOUBT) / (expected[number] + tuning.DOUBT / alike))
    return odds


def _pooled(values: Sequence[float]) -> list[float]:
    """For each cell, the sum over it and its mirror images."""
    sums: dict[object, float] = defaultdict(float)
    for key, value in zip(_MIRRORED, values, strict=True):
        sums[key] += value
    return [sums[key] for key in _MIRRORED]


def _wrecks(evidence: Evidence) -> Iterator[int]:
    """For each sinking, the longest ship that fits. Where ships touch, it may be a wrong one."""
    table = evidence.table
    afloat, free = table.rules.fleet, evidence.legal
    for number in evidence.sinkings:
        if suspects := table.covering[number] & free & table.of_lengths(afloat):
            yield (ship := suspects.bit_length() - 1)
            afloat, free = without(afloat, len(table.cells[ship])), free & table.compatible[ship]


@cache
def _usual_chances(rules: RuleSet) -> dict[int, list[float]]:
    """By length and cell, the chance that a random fleet has such a ship there."""
    dice, images = Random(0), Counter(_MIRRORED)
    counts = {length: [0.0] * len(CELLS) for length in rules.fleet}
    for _ in range(_FLEETS_SAMPLED):
        for ship in random_fleet(rules, dice):
            for cell in ship:
                counts[len(ship)][cell.number] += (
                    1 / _FLEETS_SAMPLED / images[_MIRRORED[cell.number]]
                )
    return {length: _pooled(each) for length, each in counts.items()}


class ShootingHabits:
    """After how many shots the opponent would have struck a ship in each place."""

    def __init__(self, table: PlacementTable) -> None:
        self._table = table
        self._totals, self._games = [0.0] * len(table.placements), [0.0] * len(table.placements)

    def learn(self, fleet: Sequence[Ship], incoming: Sequence[Shot]) -> None:
        """Take in one game. Shots on and around the fleet were drawn there, and tell nothing."""
        table, hulls = self._table, [cell for ship in fleet for cell in ship]
        unstruck = table.everything & ~table.through(mask({*hulls, *surroundings(hulls)}))
        for ship in fleet:
            # It would have been struck as late with no ship there.
            unstruck |= 1 << table.ship_with[mask(ship)]
        for number, shot in enumerate(incoming):
            struck = unstruck & table.covering[shot.cell.number]
            self._note(struck, number)
            unstruck ^= struck
        self._note(unstruck, len(incoming) + tuning.SHOTS_TO_SPARE)

    def _note(self, ships: int, shots: int) -> None:
        for ship in bits(ships):
            self._totals[ship] = self._totals[ship] * tuning.MEMORY + shots
            self._games[ship] = self._games[ship] * tuning.MEMORY + 1

    def lasts(self, ships: int) -> dict[int, float]:
        """For each of a set of like ships, how many shots longer it lasts than they do together."""
        members = bits(ships)
        games = sum(self._games[ship] for ship in members)
        mean = sum(self._totals[ship] for ship in members) / games if games else 0
        return {
            ship: (self._totals[ship] - mean * self._games[ship])
            / (self._games[ship] + tuning.DOUBT)
            for ship in members
        }
