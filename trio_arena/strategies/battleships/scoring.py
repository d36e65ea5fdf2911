"""From a belief to how much each cell is worth a shot."""

from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from math import exp

from trio_arena.games.battleships.grid import CELLS, bits, mask
from trio_arena.strategies.battleships.belief import Belief, priors
from trio_arena.strategies.battleships.evidence import Evidence
from trio_arena.strategies.battleships.shooters import Scores
from trio_arena.strategies.battleships.tables import Table
from trio_arena.strategies.battleships.tuning import TUNINGS

#: For each wounded ship that may be there, the chance that it is.
_Wounded = dict[int, float]
#: For a length and a set of placements, how many unfound ships are expected to lie in that set.
_Unfound = dict[tuple[int, int], float]


def score_cells(belief: Belief) -> Scores:
    """Score the cells where a ship may be. The belief must hold an explanation."""
    evidence = belief.evidence
    if certain := _certain_hits(belief):
        return dict.fromkeys(bits(certain), 1.0)
    wounded, unfound = _wounded_ships(belief), _unfound_ships(belief)
    if evidence.table.rules.may_touch:
        scores = _count_unfound(evidence, unfound)
        _favour_a_stripe(scores, evidence, unfound)
        _add_wounded(scores, evidence, wounded)
    else:
        scores, borders = _weigh_unfound(evidence.table, unfound, hunting=not wounded)
        if not wounded:
            _favour_a_stripe(scores, evidence, unfound)
        _add_wounded(scores, evidence, wounded)
        _mind_the_borders(scores, borders, evidence, wounded, unfound)
    return {number: scores[number] for number in bits(evidence.untried) if scores[number]}


def _certain_hits(belief: Belief) -> int:
    certain = belief.evidence.untried
    for explanation in belief.weights:
        certain &= explanation.covered
    return certain


def _wounded_ships(belief: Belief) -> _Wounded:
    total = sum(belief.weights.values())
    chances: _Wounded = defaultdict(float)
    for explanation, weight in belief.weights.items():
        for ship in explanation.wounded:
            chances[ship] += weight / total
    return chances


def _unfound_ships(belief: Belief) -> _Unfound:
    """The likeliest few explanations stand for all, as they leave much the same room."""
    table = belief.evidence.table
    sample = dict(islice(belief.weights.items(), TUNINGS[table.rules].sampled))
    total = sum(sample.values())
    expected: _Unfound = defaultdict(float)
    for explanation, weight in sample.items():
        room = explanation.free & belief.evidence.unhit
        for length, count in Counter(explanation.unfound).items():
            expected[length, room & table.of_length[length]] += count * weight / total
    return expected


def _urgency(table: Table, length: int) -> float:
    """Short ships are the last to be found, so the search is for them."""
    tuned = TUNINGS[table.rules]
    return tuned.one_cell if length == 1 else float((2 / length) ** tuned.small_first)


def _count_unfound(evidence: Evidence, unfound: _Unfound) -> list[float]:
    table, untried = evidence.table, bits(evidence.untried)
    scores = [0.0] * len(CELLS)
    for (length, ships), count in unfound.items():
        each = count * _urgency(table, length) / ships.bit_count()
        for number in untried:
            scores[number] += each * (table.covering[number] & ships).bit_count()
    return scores


def _weigh_unfound(
    table: Table, unfound: _Unfound, *, hunting: bool
) -> tuple[list[float], list[float]]:
    """Return the scores, and how many unfound ships each cell is expected to border."""
    scores, borders = [0.0] * len(CELLS), [0.0] * len(CELLS)
    prior = priors(table)
    for (length, ships), count in unfound.items():
        members = bits(ships)
        weights = [prior[ship] for ship in members]
        for (other_length, others), other_count in unfound.items() if hunting else ():
            power = (other_count - (other_length == length)) * TUNINGS[table.rules].elbow_room
            weights = [
                weight * (table.compatible[ship] & others).bit_count() ** power
                for ship, weight in zip(members, weights, strict=True)
            ]
        scale, urgency = count / (sum(weights) or 1), _urgency(table, length)
        for ship, weight in zip(members, weights, strict=True):
            chance = weight * scale
            for number in table.border[ship]:
                borders[number] += chance
            for number in table.cells[ship]:
                scores[number] += chance * urgency
    return scores, borders


def _favour_a_stripe(scores: list[float], evidence: Evidence, unfound: _Unfound) -> None:
    """Keep to the diagonals that the shortest ship must cross, and that have fewest cells left."""
    table, tuned = evidence.table, TUNINGS[evidence.table.rules]
    if not (lengths := [length for length, _ in unfound if length > 1]):
        return
    stride = 2 if table.rules.may_bend else min(lengths)
    sought = 0
    for length, ships in unfound:
        if length == min(lengths):
            sought |= ships
    cells = sum(1 << n for n in bits(evidence.untried) if table.covering[n] & sought)
    stripe = min(_stripes(stride), key=lambda stripe: (stripe & cells).bit_count())
    for number in bits(stripe & evidence.untried):
        scores[number] *= tuned.checkerboard if stride == 2 else tuned.stripe


@cache
def _stripes(stride: int) -> list[int]:
    return [
        mask(cell for cell in CELLS if (cell.row + slope * cell.column) % stride == offset)
        for slope in (1, -1)
        for offset in range(stride)
    ]


def _add_wounded(scores: list[float], evidence: Evidence, wounded: _Wounded) -> None:
    table, tuned = evidence.table, TUNINGS[evidence.table.rules]
    for ship, chance in wounded.items():
        would_sink = (table.placements[ship].mask & evidence.untried).bit_count() == 1
        for number in table.cells[ship]:
            scores[number] += chance * tuned.wounded * (tuned.sinking if would_sink else 1)


def _mind_the_borders(
    scores: list[float],
    borders: list[float],
    evidence: Evidence,
    wounded: _Wounded,
    unfound: _Unfound,
) -> None:
    """A miss beside a ship is wasted, as sinking the ship would have shown that water for free."""
    table, tuned = evidence.table, TUNINGS[evidence.table.rules]
    clear = [1.0] * len(CELLS)
    for ship, chance in wounded.items():
        for number in table.border[ship]:
            clear[number] -= chance
    if wounded:
        power = tuned.border_wounded
    else:
        power = tuned.border_hunting if any(n > 1 for n, _ in unfound) else tuned.border_last
    for number in bits(evidence.untried):
        scores[number] *= (tuned.border_floor + 1 - clear[number] * exp(-borders[number])) ** power
