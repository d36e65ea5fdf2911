"""A picture of what `best` thinks."""

from collections.abc import Iterable

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.bots.belief import explain
from trio_arena.games.battleships.bots.best import wishes
from trio_arena.games.battleships.bots.evidence import gather
from trio_arena.games.battleships.grid import CELLS
from trio_arena.games.battleships.rules import RuleSet


def heat_map(rules: RuleSet, shots: Iterable[Shot]) -> list[float]:
    """How much `best` wants each cell after `shots`, by the cell's number.

    Its favourites have 1. Cells that were shot, or can hold no ship, have 0.
    """
    evidence = gather(rules, shots)
    heat = [0.0] * len(CELLS)
    if evidence.untried and len(evidence.sinkings) < len(rules.fleet):
        scores = wishes(explain(evidence))
        top = max(scores.values())
        for number, score in scores.items():
            heat[number] = score / top if top else 1.0
    return heat
