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

from trio_arena.games.battleships.grid import bits
from trio_arena.strategies.battleships import tuning
from trio_arena.strategies.battleships.evidence import Evidence
from trio_arena.strategies.battleships.tables import Table, without


class Explanation(NamedTuple):
    """Ships that cover the hits. Those that differ only in how wrecks divide are one."""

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
    #: It is empty if the answers are impossible, or too tangled to explain within the step limit.
    weights: dict[Explanation, float]
    #: The weight of the explanations that were dropped, as it stood when they were.
    dropped: float = 0

    def given(self, evidence: Evidence) -> "Belief":
        """Move on to `evidence`, which is quick if that is this belief's and one more shot."""
        new = evidence.tried ^ self.evidence.tried
        ways = _still_standing(self.ways, evidence)
        if new & evidence.hits:
            ways = _cover(ways, new.bit_length() - 1, evidence)
        belief = _keep_likeliest(ways, evidence, tuning.MOST_EXPLANATIONS, self.dropped)
        if belief.dropped >= tuning.MOST_DOUBT * sum(belief.weights.values()):
            afresh = explain(evidence)
            return max(
                afresh, attrs.evolve(belief, dropped=0), key=lambda b: sum(b.weights.values())
            )
        return belief


def explain(evidence: Evidence) -> Belief:
    """Search from nothing. Sinkings come first, because few ships fit each."""
    table = evidence.table
    ways = {Explanation(0, (), table.rules.fleet, table.everything): 1.0}
    steps = 0
    for number in dict.fromkeys((*evidence.sinkings, *bits(evidence.hits))):
        ways = _cover(ways, number, evidence)
        width = tuning.MOST_EXPLANATIONS if steps < tuning.MOST_STEPS else tuning.FEW_EXPLANATIONS
        if len(ways) > width:
            steps += len(ways)
            ways = _keep_likeliest(ways, evidence, width).ways
    return _keep_likeliest(ways, evidence, tuning.MOST_EXPLANATIONS)


def _still_standing(ways: _Ways, evidence: Evidence) -> _Ways:
    """Drop the explanations that the last answer refutes, and let sunk ships go from the rest."""
    placements, untried = evidence.table.placements, evidence.untried
    standing: _Ways = {}
    for explanation, count in ways.items():
        covered, wounded, unfound, free = explanation
        if all(evidence.legal >> ship & 1 for ship in wounded):
            afloat = tuple(ship for ship in wounded if placements[ship].mask & untried)
            explanation = Explanation(covered, afloat, unfound, free)
            standing[explanation] = standing.get(explanation, 0) + count
    return standing


def _cover(ways: _Ways, number: int, evidence: Evidence) -> _Ways:
    """Branch each explanation that has no ship on a hit, over the ships that could be there."""
    table, untried = evidence.table, evidence.untried
    suspects = table.covering[number] & evidence.legal
    prior = priors(table)
    branched: _Ways = {}
    for explanation, count in ways.items():
        covered, wounded, unfound, free = explanation
        if covered >> number & 1:
            branched[explanation] = branched.get(explanation, 0) + count
            continue
        for ship in bits(suspects & free):
            cells, length = table.placements[ship].mask, len(table.cells[ship])
            if length in unfound:
                branch = Explanation(
                    covered | cells,
                    tuple(sorted((*wounded, ship))) if cells & untried else wounded,
                    without(unfound, length),
                    free & table.compatible[ship],
                )
                branched[branch] = branched.get(branch, 0) + count * prior[ship]
    return branched


def _keep_likeliest(ways: _Ways, evidence: Evidence, most: int, dropped: float = 0) -> Belief:
    weighed = [(e, count * _completions(e, evidence)) for e, count in ways.items()]
    weighed.sort(key=itemgetter(1), reverse=True)
    weights = {explanation: weight for explanation, weight in weighed[:most] if weight}
    dropped += sum(weight for _, weight in weighed[most:])
    return Belief(evidence, {e: ways[e] for e in weights}, weights, dropped)


def _completions(explanation: Explanation, evidence: Evidence) -> float:
    """Estimate in how many ways the unfound ships can lie, from the room that each has alone."""
    table = evidence.table
    room = explanation.free & evidence.unhit
    groups, crowding = _makeup(table, explanation.unfound)
    estimate = exp(crowding / max(evidence.untried.bit_count(), 20))
    if unexplained := evidence.hits & ~explanation.covered:
        # Some of those ships lie on the hits that are still to be covered.
        room = explanation.free & evidence.legal
        estimate /= tuning.PROGRESS ** unexplained.bit_count()
    for ships, count, orders in groups:
        estimate *= (room & ships).bit_count() ** count / orders
    return estimate


@cache
def _makeup(table: Table, lengths: tuple[int, ...]) -> tuple[list[tuple[int, int, int]], float]:
    """For each length its set, its count and the orders of so many; and how the ships crowd."""
    tuned = tuning.TUNINGS[table.rules]
    groups = [(table.of_length[n], k, factorial(k)) for n, k in Counter(lengths).items()]
    pairs = sum((a + tuned.margin) * (b + tuned.margin) for a, b in combinations(lengths, 2))
    return groups, tuned.crowding * pairs


@cache
def priors(table: Table) -> Sequence[float]:
    """How likely each placement is beside others of its length, in a fleet drawn longest first.

    A ship that leaves the later ones little room makes each of their choices likelier.
    """
    if table.rules.may_touch:
        return [1.0] * len(table.placements)
    fleet, found = Counter(table.rules.fleet), []
    for length, ships in table.of_length.items():
        later = [
            (table.of_length[n], k if n < length else (k - 1) / 2)
            for n, k in fleet.items()
            if n <= length
        ]
        weights = [
            prod((table.compatible[ship] & others).bit_count() ** -k for others, k in later)
            for ship in bits(ships)
        ]
        mean = geometric_mean(weights)
        found += [weight / mean for weight in weights]
    return found
