"""One plain reading of the evidence: which ships sank, and where the others may be."""

from functools import lru_cache
from typing import NamedTuple

import attrs

from trio_arena.games.battleships.bots.evidence import Evidence
from trio_arena.games.battleships.bots.tables import ALL_CELLS, PlacementTable, without
from trio_arena.games.battleships.bots.tuning import MOST_READINGS
from trio_arena.games.battleships.grid import bits


@attrs.frozen
class Chart:
    evidence: Evidence
    #: The mask of the hits on ships that still float.
    wounded: int
    #: The lengths of the ships that still float.
    afloat: tuple[int, ...]
    #: The set of placements that they may have.
    possible: int

    def targets(self) -> list[int]:
        """The numbers of the cells worth a shot. False answers can leave none, and then any is."""
        untried = bits(self.evidence.untried or ALL_CELLS)
        covering = self.evidence.table.covering
        return [number for number in untried if covering[number] & self.possible] or untried

    def holds_together(self) -> bool:
        """Whether each floating ship has a place, and each wound has a ship."""
        table = self.evidence.table
        return all(self.possible & table.of_length[length] for length in self.afloat) and all(
            self.possible & table.covering[number] for number in bits(self.wounded)
        )


class _Reading(NamedTuple):
    wrecks: int
    afloat: tuple[int, ...]
    #: The set of ships that may lie beside the wrecks.
    free: int


def read_chart(evidence: Evidence) -> Chart:
    """Take the reading that leaves the fewest wounds. False answers give a poor one, no error."""
    table = evidence.table
    suspects = tuple(table.covering[number] & evidence.legal for number in evidence.sinkings)
    floating = evidence.legal & ~table.through(sum(1 << number for number in evidence.sinkings))

    def chart(reading: _Reading) -> Chart:
        possible = floating & reading.free & table.of_lengths(reading.afloat)
        return Chart(evidence, evidence.hits & ~reading.wrecks, reading.afloat, possible)

    readings = _readings(table, suspects)
    return next(filter(Chart.holds_together, map(chart, readings)), None) or chart(readings[0])


@lru_cache(maxsize=256)
def _readings(table: PlacementTable, suspects: tuple[int, ...]) -> list[_Reading]:
    """The ways to choose one ship from each set of suspects, those with most cells first."""
    if not suspects:
        return [_Reading(0, table.rules.fleet, table.everything)]
    earlier = _readings(table, suspects[:-1])
    readings = {
        _Reading(
            wrecks | table.placements[ship].mask,
            without(afloat, len(table.cells[ship])),
            free & table.compatible[ship],
        )
        for wrecks, afloat, free in earlier
        for ship in bits(suspects[-1] & free)
        if len(table.cells[ship]) in afloat
    }
    ranked = sorted(
        readings, key=lambda reading: (sum(reading.afloat), reading.afloat[::-1], reading)
    )
    return ranked[:MOST_READINGS] or earlier
