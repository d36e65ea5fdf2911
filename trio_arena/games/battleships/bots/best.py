"""The strongest Battleships bot."""

from trio_arena.games.battleships.bots.belief import Belief, explain
from trio_arena.games.battleships.bots.chart import read_chart
from trio_arena.games.battleships.bots.evidence import Evidence
from trio_arena.games.battleships.bots.hiding import hide_fleet
from trio_arena.games.battleships.bots.scoring import score_cells
from trio_arena.games.battleships.bots.shooters import Scores, Shooter, density
from trio_arena.games.battleships.grid import Ship
from trio_arena.games.battleships.rules import RULE_SETS


class Best(Shooter):
    """Weighs every way to explain its hits, and hides its fleet in a mix of styles."""

    def start(self, game: str, seat: int, seed: int) -> None:
        super().start(game, seat, seed)
        self._belief: Belief | None = None

    def place(self) -> tuple[Ship, ...]:
        return hide_fleet(RULE_SETS[self.game], self.rng)

    def score(self, evidence: Evidence) -> Scores:
        if self._belief and evidence.follows(self._belief.evidence):
            self._belief = self._belief.given(evidence)
        else:
            self._belief = explain(evidence)
        return wishes(self._belief)


def wishes(belief: Belief) -> Scores:
    """How much `best` wants each cell. Answers that nothing explains leave it with density."""
    return (belief.weights and score_cells(belief)) or density(read_chart(belief.evidence))
