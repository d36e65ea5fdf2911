"""The plain Battleships bots."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence

from trio_arena.games.battleships.game import Shoot, View
from trio_arena.games.battleships.grid import CELLS, Cell, bits, sides
from trio_arena.games.battleships.rules import RULE_SETS, RuleSet
from trio_arena.strategies.battleships.chart import Chart, read_chart
from trio_arena.strategies.battleships.tables import table
from trio_arena.strategies.bot import Bot

# How much likelier a placement is for each hit that it would explain.
_WEIGHT_OF_A_HIT = 30


class Scatter(Bot):
    """Fires at any untried cell."""

    def turn(self, view: View) -> Shoot:
        tried = {shot.cell for shot in view.shots}
        return Shoot(*self.rng.choice([cell for cell in CELLS if cell not in tried] or CELLS))


class Shooter(Bot):
    """Scores the cells, and fires at one of the highest."""

    def turn(self, view: View) -> Shoot:
        rules = RULE_SETS[self.game]
        chart = read_chart(rules, view.shots)
        targets = chart.targets()
        scores = self.score(rules, chart)
        best = max(scores[number] for number in targets)
        return Shoot(*CELLS[self.rng.choice([n for n in targets if scores[n] == best])])

    @abstractmethod
    def score(self, rules: RuleSet, chart: Chart) -> Sequence[float]:
        """Return a score for each cell, by its number."""


class Hunter(Shooter):
    """Hunts on a lattice that no ship can slip through, then fires around each hit."""

    def score(self, rules: RuleSet, chart: Chart) -> Sequence[float]:
        # A bent ship can dodge any lattice but the checkerboard.
        stride = 2 if rules.may_bend else min(chart.afloat, default=1)
        if max(chart.afloat, default=1) == 1:
            stride = 1
        scores = [float((cell.row + cell.column) % stride == 0) for cell in CELLS]
        wounded = {CELLS[number] for number in bits(chart.wounded)}
        for hit in wounded:
            for cell in sides(hit):
                behind = Cell(2 * hit.row - cell.row, 2 * hit.column - cell.column)
                in_line = behind in wounded and not rules.may_bend
                scores[cell.number] = max(scores[cell.number], 3 if in_line else 2)
        return scores


class Density(Shooter):
    """Fires where the most placements of the remaining ships cross."""

    def score(self, rules: RuleSet, chart: Chart) -> Sequence[float]:
        scores = [0.0] * len(CELLS)
        for length, count in Counter(chart.afloat).items():
            ships = table(rules, length)
            possible = ships.avoiding(chart.closed)
            wounded = possible & ships.through(chart.wounded)
            for number, covering in enumerate(ships.covering):
                scores[number] += count * (covering & possible & ~wounded).bit_count()
            for ship in ships.members(wounded):
                if ship.claim & ~ship.mask & chart.wounded:
                    continue
                weight = count * _WEIGHT_OF_A_HIT ** (ship.mask & chart.wounded).bit_count()
                for cell in ship.cells:
                    scores[cell.number] += weight
        return scores
