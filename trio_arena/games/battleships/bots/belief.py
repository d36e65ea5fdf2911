"""The ways to explain every hit with ships that fit together, and how likely each way is."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import exp, factorial, prod
from operator import itemgetter
from statistics import geometric_mean
from typing import NamedTuple

import attrs

from trio_arena.games.battleships.bots import tuning
from trio_arena.games.battleships.bots.evidence import Evidence
from trio_arena.games.battleships.bots.tables import PlacementTable, without
from trio_arena.games.battleships.grid import bits


class Explanation(NamedTuple):
    """Ships that cover the hits. Two that differ only in how the wrecks divide are equal."""

    #: The mask of the cells of these ships.
    covered: int
    #: Those of them that still float, in order.
    wounded: tuple[int, ...]
    #: The lengths of the other ships, which no shot has found.
    unfound: tuple[int, ...]
    #: The set of placements that these ships leave to the others.
    free: int


#: Each explanation, and in how many ways its ships can lie.
_Ways = dict[Explanation, float]


@attrs.frozen
class Belief:
    evidence: Evidence
    ways: _Ways
    #: About how many whole fleets each explanation stands for, likeliest first.
    #: It is empty if the answers are impossible, or too tangled for the step limit.
    weights: dict[Explanation, float]
    #: The weight of the explanations dropped since the last search, as it stood when they were.
    dropped: float = 0

    @property
    def total(self) -> float:
        return sum(self.weights.values())

    def given(self, evidence: Evidence) -> "Belief":
        """Move on to `evidence`, which must follow this belief's."""
        ways = self.ways
        if evidence.sinkings != self.evidence.sinkings:
            ways = _let_wrecks_go(ways, evidence)
        if new_hit := evidence.hits ^ self.evidence.hits:
            ways = _cover(ways, new_hit.bit_length() - 1, evidence)
        weights, dropped = _likeliest(ways, evidence, tuning.EXPLANATIONS_KEPT)
        belief = Belief(evidence, {e: ways[e] for e in weights}, weights, self.dropped + dropped)
        if belief.dropped < tuning.MOST_DOUBT * belief.total:
            return belief
        afresh = explain(evidence)
        # A search is not exhaustive, so it can come back with less than we hold.
        return afresh if afresh.total >= belief.total else attrs.evolve(belief, dropped=0)


def explain(evidence: Evidence) -> Belief:
    """Search from nothing, hit by hit. Sinkings come first, because few ships fit each."""
    table = evidence.table
    ways = {Explanation(0, (), table.rules.fleet, table.everything): 1.0}
    steps = 0
    for number in dict.fromkeys((*evidence.sinkings, *bits(evidence.hits))):
        ways = _cover(ways, number, evidence)
        steps += len(ways)
        width = tuning.WIDE_SEARCH if steps < tuning.MOST_STEPS else tuning.NARROW_SEARCH
        if len(ways) > width:
            ways = {e: ways[e] for e in _likeliest(ways, evidence, width)[0]}
    weights, dropped = _likeliest(ways, evidence, tuning.EXPLANATIONS_KEPT)
    return Belief(evidence, {e: ways[e] for e in weights}, weights, dropped)


def _let_wrecks_go(ways: _Ways, evidence: Evidence) -> _Ways:
    """Stop counting a ship as wounded once it has rightly sunk, which lets explanations merge."""
    table = evidence.table
    wrecks = evidence.legal & ~table.through(evidence.untried)
    merged: _Ways = {}
    for (covered, wounded, unfound, free), count in ways.items():
        afloat = tuple(ship for ship in wounded if not wrecks >> ship & 1)
        explanation = Explanation(covered, afloat, unfound, free)
        merged[explanation] = merged.get(explanation, 0) + count
    return merged


def _cover(ways: _Ways, number: int, evidence: Evidence) -> _Ways:
    """Branch each explanation that has no ship on a hit, over the ships that could be there."""
    table, untried, prior = evidence.table, evidence.untried, priors(evidence.table)
    suspects = [
        (1 << ship, ship, table.placements[ship].mask, len(table.cells[ship]))
        for ship in bits(table.covering[number] & evidence.legal)
    ]
    lacking = {e: count for e, count in ways.items() if not e.covered >> number & 1}
    if len(lacking) > (most := tuning.TUNINGS[table.rules].branching):
        lacking, _ = _likeliest(lacking, evidence, most)
    branched: _Ways = {}
    for explanation, count in ways.items():
        covered, wounded, unfound, free = explanation
        if covered >> number & 1:
            branched[explanation] = branched.get(explanation, 0) + count
        if explanation not in lacking:
            continue
        for bit, ship, cells, length in suspects:
            if bit & free and length in unfound:
                branch = Explanation(
                    covered | cells,
                    tuple(sorted((*wounded, ship))) if cells & untried else wounded,
                    without(unfound, length),
                    free & table.compatible[ship],
                )
                branched[branch] = branched.get(branch, 0) + count * prior[ship]
    return branched


def _likeliest(
    ways: _Ways, evidence: Evidence, most: int
) -> tuple[dict[Explanation, float], float]:
    """Return the `most` heaviest explanations with their weights, and the weight of the rest.

    A weight estimates the ways for the unfound ships to lie from the room that each has alone.
    """
    table, legal = evidence.table, evidence.legal
    water = max(evidence.untried.bit_count(), tuning.LEAST_WATER)
    weighed = []
    for explanation, weight in ways.items():
        covered, wounded, unfound, free = explanation
        for ship in wounded:
            weight *= legal >> ship & 1
        if not weight:
            continue
        if unexplained := evidence.hits & ~covered:
            room = free & legal
            weight /= tuning.PROGRESS ** unexplained.bit_count()
        else:
            room = free & evidence.unhit
        groups, crowding = _makeup(table, unfound)
        for ships, count, orders in groups:
            weight *= (room & ships).bit_count() ** count / orders
        if weight:
            weighed.append((explanation, weight * exp(crowding / water)))
    weighed.sort(key=itemgetter(1), reverse=True)
    return dict(weighed[:most]), sum(weight for _, weight in weighed[most:])


@cache
def _makeup(
    table: PlacementTable, lengths: tuple[int, ...]
) -> tuple[list[tuple[int, int, int]], float]:
    """For each length its set, its count and the orders of so many; and how the ships crowd."""
    tuned = tuning.TUNINGS[table.rules]
    groups = [(table.of_length[n], k, factorial(k)) for n, k in Counter(lengths).items()]
    pairs = sum((a + tuned.margin) * (b + tuned.margin) for a, b in combinations(lengths, 2))
    return groups, tuned.crowding * pairs


@cache
def priors(table: PlacementTable) -> Sequence[float]:
    """How likely each placement is beside others of its length, in a fleet drawn longest first.

    A ship that leaves the later ones little room makes each of their choices likelier. Where
    ships may touch, every placement leaves about as much as any other.
    """
    if table.rules.may_touch:
        return [1.0] * len(table.placements)
    fleet, found = Counter(table.rules.fleet), []
    for length, ships in table.of_length.items():
        # Of the other ships of its own length, half come later.
        later = {n: k if n < length else (k - 1) / 2 for n, k in fleet.items() if n <= length}
        weights = [
            prod((room & table.of_length[n]).bit_count() ** -k for n, k in later.items())
            for room in (table.compatible[ship] for ship in bits(ships))
        ]
        mean = geometric_mean(weights)
        found += [weight / mean for weight in weights]
    return found
