"""From a belief to how much each cell is worth a shot."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice
from math import exp

from trio_arena.games.battleships.bots.belief import Belief, priors
from trio_arena.games.battleships.bots.shooters import Scores
from trio_arena.games.battleships.bots.tuning import LIKELY, TUNINGS
from trio_arena.games.battleships.grid import CELLS, bits, mask


def score_cells(belief: Belief) -> Scores:
    """Score the cells where a ship may be. The belief must hold an explanation."""
    if certain := _certain_hits(belief):
        return dict.fromkeys(bits(certain), 1.0)
    sheet = _ScoreSheet(belief)
    if belief.evidence.table.rules.may_touch:
        sheet.add_unfound()
        sheet.favour_a_stripe()
        sheet.add_wounded()
    elif sheet.wounded:
        sheet.add_unfound()
        sheet.add_wounded()
        sheet.mind_the_borders()
    else:
        sheet.add_unfound_kept_apart()
        sheet.favour_a_stripe()
        sheet.mind_the_borders()
    return {number: sheet.scores[number] for number in sheet.targets}


class _ScoreSheet:
    """One move's scores, and the steps that build them."""

    def __init__(self, belief: Belief) -> None:
        self.table, self.untried = belief.evidence.table, belief.evidence.untried
        self.tuned = TUNINGS[self.table.rules]
        self.wounded = _wounded_ships(belief)
        self.unfound = _unfound_ships(belief, self.tuned.sampled)
        self.shortest = _shortest(self.unfound)
        possible = sum(1 << ship for ship in self.wounded)
        for _, ships in self.unfound:
            possible |= ships
        self.targets = [n for n in bits(self.untried) if self.table.covering[n] & possible]
        self.scores = [0.0] * len(CELLS)

    def add_unfound(self) -> None:
        """Give each cell the share of each unfound ship's placements that cover it."""
        for (length, ships), count in self.unfound.items():
            self._spread(count * self._urgency(length), ships, self.table.covering, self.scores)

    def add_unfound_kept_apart(self) -> None:
        """The same where ships may not touch, and so lie where they leave the others room."""
        prior, compatible, cells = priors(self.table), self.table.compatible, self.table.cells
        scores = self.scores
        for (length, ships), count in self.unfound.items():
            members = bits(ships)
            weights = [prior[ship] for ship in members]
            for (other_length, others), other_count in self.unfound.items():
                rivals = other_count - (other_length == length)
                if (power := rivals * self.tuned.elbow_room) > 0:
                    weights = [
                        weight * (compatible[ship] & others).bit_count() ** power
                        for ship, weight in zip(members, weights, strict=True)
                    ]
            scale = count * self._urgency(length) / (sum(weights) or 1)
            for ship, weight in zip(members, weights, strict=True):
                weight *= scale
                for number in cells[ship]:
                    scores[number] += weight

    def favour_a_stripe(self) -> None:
        """Of the sets of diagonals that the shortest ship must cross, keep to the sparsest."""
        if self.shortest is None:
            return
        # A bent ship can dodge any stripes but the checkerboard's.
        stride = 2 if self.table.rules.may_bend else self.shortest
        sought = 0
        for length, ships in self.unfound:
            if length == self.shortest:
                sought |= ships
        cells = sum(1 << n for n in self.targets if self.table.covering[n] & sought)
        stripe = min(_stripes(stride), key=lambda stripe: (stripe & cells).bit_count())
        bonus = self.tuned.checkerboard if stride == 2 else self.tuned.stripe
        for number in self.targets:
            if stripe >> number & 1:
                self.scores[number] *= bonus

    def add_wounded(self) -> None:
        """Give each cell the chance that a wounded ship lies on it."""
        for ship, chance in self.wounded.items():
            would_sink = (self.table.placements[ship].mask & self.untried).bit_count() == 1
            worth = chance * self.tuned.wounded * (self.tuned.sinking if would_sink else 1)
            for number in self.table.cells[ship]:
                self.scores[number] += worth

    def mind_the_borders(self) -> None:
        """A miss beside a ship is wasted, since sinking the ship shows that water for free.

        Among one-cell ships it is the other way round: a hit there clears the most water.
        """
        tuned = self.tuned
        clear_of_wounded, unfound_beside = [1.0] * len(CELLS), [0.0] * len(CELLS)
        for ship, chance in self.wounded.items():
            for number in self.table.border[ship]:
                clear_of_wounded[number] -= chance
        for (_, ships), count in self.unfound.items():
            self._spread(count, ships, self.table.bordering, unfound_beside)
        if self.wounded:
            power = tuned.border_wounded
        else:
            power = tuned.border_hunting if self.shortest else tuned.border_last
        for number in self.targets:
            beside_a_ship = 1 - clear_of_wounded[number] * exp(-unfound_beside[number])
            self.scores[number] *= (tuned.border_floor + beside_a_ship) ** power

    def _urgency(self, length: int) -> float:
        """Short ships are the last to be found, so the hunt is for them."""
        if length == 1:
            return self.tuned.one_cell
        return float(((self.shortest or length) / length) ** self.tuned.short_first)

    def _spread(self, amount: float, ships: int, by_cell: Sequence[int], onto: list[float]) -> None:
        """Divide `amount` among `ships`, and credit each cell with those in its set."""
        each = amount / ships.bit_count()
        for number in self.targets:
            onto[number] += each * (by_cell[number] & ships).bit_count()


def _certain_hits(belief: Belief) -> int:
    certain = belief.evidence.untried
    for explanation in belief.weights:
        certain &= explanation.covered
    return certain


def _wounded_ships(belief: Belief) -> dict[int, float]:
    """For each wounded ship that may be there, the chance that it is."""
    total = belief.total
    chances: dict[int, float] = defaultdict(float)
    for explanation, weight in belief.weights.items():
        for ship in explanation.wounded:
            chances[ship] += weight / total
    return chances


def _unfound_ships(belief: Belief, sampled: int) -> dict[tuple[int, int], float]:
    """For a length and a set of placements, how many unfound ships are expected to lie there.

    The likeliest few explanations stand for all, as they leave much the same room.
    """
    sample = dict(islice(belief.weights.items(), sampled))
    total = sum(sample.values())
    expected: dict[tuple[int, int], float] = defaultdict(float)
    for explanation, weight in sample.items():
        room = explanation.free & belief.evidence.unhit
        for length in explanation.unfound:
            expected[length, room & belief.evidence.table.of_length[length]] += weight / total
    return expected


def _shortest(unfound: dict[tuple[int, int], float]) -> int | None:
    """The shortest length worth hunting. No pattern of shots helps against one-cell ships."""
    expected: dict[int, float] = defaultdict(float)
    for (length, _), count in unfound.items():
        expected[length] += count
    return min((n for n, count in expected.items() if n > 1 and count > LIKELY), default=None)


@cache
def _stripes(stride: int) -> list[int]:
    return [
        mask(cell for cell in CELLS if (cell.row + slope * cell.column) % stride == offset)
        for slope in (1, -1)
        for offset in range(stride)
    ]
