"""What the answers to a player's shots say about each placement on its own."""

from collections.abc import Iterable

import attrs

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.bots.tables import ALL_CELLS, PlacementTable, table_for
from trio_arena.games.battleships.grid import bits
from trio_arena.games.battleships.rules import RuleSet


@attrs.frozen
class Evidence:
    table: PlacementTable
    #: The set of ships, sunk or afloat, that agree with every answer.
    legal: int
    #: Those of them that no shot has struck.
    unhit: int
    #: The masks of the cells that were shot at, and of those where a ship was.
    tried: int = 0
    hits: int = 0
    #: The numbers of the cells where a ship sank, oldest first.
    sinkings: tuple[int, ...] = ()
    #: The shots that told all this, oldest first.
    shots: tuple[Shot, ...] = ()

    @property
    def untried(self) -> int:
        return ALL_CELLS ^ self.tried

    def after(self, shot: Shot) -> "Evidence":
        """Take in one more answer. A repeated shot, or one off the board, tells nothing."""
        cell = shot.cell
        if not cell.on_board or self.tried >> cell.number & 1:
            return attrs.evolve(self, shots=(*self.shots, shot))
        number = cell.number
        legal = self.legal & ~self._ruled_out(number, shot)
        return Evidence(
            self.table,
            legal,
            self.unhit & legal & ~self.table.covering[number],
            self.tried | 1 << number,
            self.hits | (shot.result != "miss") << number,
            (*self.sinkings, number) if shot.result == "sunk" else self.sinkings,
            (*self.shots, shot),
        )

    def follows(self, earlier: "Evidence") -> bool:
        """Whether this is `earlier` with at most one more shot."""
        return self.shots[:-1] == earlier.shots

    def _ruled_out(self, number: int, shot: Shot) -> int:
        table = self.table
        struck = table.covering[number] & self.legal
        if shot.result == "miss":
            return struck
        intact = self.untried ^ 1 << number
        completed = sum(1 << s for s in bits(struck) if not table.placements[s].mask & intact)
        if shot.result == "hit":
            return table.bordering[number] | completed
        if shot.length is not None:
            completed &= table.of_length.get(shot.length, 0)
        return table.bordering[number] | struck & ~completed


def gather(rules: RuleSet, shots: Iterable[Shot]) -> Evidence:
    table = table_for(rules)
    evidence = Evidence(table, table.everything, table.everything)
    for shot in shots:
        evidence = evidence.after(shot)
    return evidence
