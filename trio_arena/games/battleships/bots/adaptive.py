"""The Battleships bot that learns over a series."""

from collections import Counter
from math import exp

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.bots import tuning
from trio_arena.games.battleships.bots.best import Best
from trio_arena.games.battleships.bots.evidence import Evidence
from trio_arena.games.battleships.bots.habits import HidingHabits, ShootingHabits
from trio_arena.games.battleships.bots.shooters import Scores
from trio_arena.games.battleships.bots.tables import table_for
from trio_arena.games.battleships.game import Shoot, View
from trio_arena.games.battleships.grid import Ship, mask
from trio_arena.games.battleships.rules import RULE_SETS


class Adaptive(Best):
    """Is `best`, but over a series it learns where its opponent shoots and where it hides."""

    game = ""

    def start(self, game: str, seat: int, seed: int) -> None:
        if game != self.game:
            self._table = table_for(RULE_SETS[game])
            self._hiding, self._shooting = HidingHabits(self._table), ShootingHabits(self._table)
            self._games_seen = 0
        super().start(game, seat, seed)
        self._fleet: tuple[Ship, ...] = ()
        self._incoming: tuple[Shot, ...] = ()

    def place(self) -> tuple[Ship, ...]:
        """Hide as `best` does, then move the smallest ships to where the opponent looks last."""
        table, ships = self._table, list(super().place())
        moved = tuning.TUNINGS[table.rules].ships_moved if self._games_seen else 0
        for at in range(len(ships) - moved, len(ships)):
            claimed = 0
            for other in (*ships[:at], *ships[at + 1 :]):
                claimed |= table.placements[table.ship_with[mask(other)]].claim
            lasts = self._shooting.lasts(table.of_length[len(ships[at])] & ~table.through(claimed))
            weights = [exp(shots / tuning.SHOTS_OF_SLACK) for shots in lasts.values()]
            ships[at] = table.placements[self.rng.choices(list(lasts), weights)[0]].cells
        self._fleet = tuple(ships)
        return self._fleet

    def turn(self, view: View) -> Shoot:
        self._incoming, self._last_shot = view.incoming, super().turn(view)
        return self._last_shot

    def score(self, evidence: Evidence) -> Scores:
        """Weigh what `best` wants by the habits of the ships that are still afloat."""
        scores = super().score(evidence)
        if not self._games_seen or not self._belief or not self._belief.weights:
            return scores
        likeliest = next(iter(self._belief.weights))
        wounded = [len(self._table.cells[ship]) for ship in likeliest.wounded]
        afloat = Counter([*wounded, *likeliest.unfound])
        odds = [(self._hiding.odds[length], count) for length, count in afloat.items()]
        return {
            number: score * sum(count * by_cell[number] for by_cell, count in odds) ** tuning.TRUST
            for number, score in scores.items()
        }

    def end(self, result: str) -> None:
        if (evidence := self._evidence) is None:
            return
        if result == "win" and len(evidence.sinkings) == len(self._table.rules.fleet) - 1:
            # No view tells of the winning shot, and it found the ship that was best hidden.
            evidence = evidence.after(Shot(self._last_shot.row, self._last_shot.column, "sunk"))
        self._games_seen += 1
        self._hiding.learn(evidence)
        if self._fleet:
            self._shooting.learn(self._fleet, self._incoming)
