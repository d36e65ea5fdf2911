"""Adding results up into points, ranks and a cross table."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from trio_arena.engine.game import Result
from trio_arena.ranking.report import Report, Standing, Tally

#: A rating, and the low and high ends of its interval.
Rating = tuple[float, float, float]


class Points(NamedTuple):
    """What each result of a game is worth."""

    win: float = 3
    draw: float = 1
    loss: float = 0


class Scoreboard:
    """The results so far among `names`. Any pair may meet any number of times."""

    def __init__(self, names: Iterable[str], worth: Points) -> None:
        #: Each player's points, in the order the names were given.
        self.points: dict[str, float] = dict.fromkeys(names, 0)
        self.games_played = 0
        self._worth = worth
        self._wins = Counter[tuple[str, str]]()
        self._draws = Counter[tuple[str, str]]()
        self.byes = Counter[str]()

    def add(self, first: str, second: str, result: Result) -> None:
        """Count one game, whose seat 0 was `first`. An aborted game scores for neither."""
        self.games_played += 1
        if result.aborted:
            return
        if result.winner is None:
            for one, other in ((first, second), (second, first)):
                self._draws[one, other] += 1
                self.points[one] += self._worth.draw
        else:
            winner, loser = (second, first) if result.winner else (first, second)
            self._wins[winner, loser] += 1
            self.points[winner] += self._worth.win
            self.points[loser] += self._worth.loss

    def add_bye(self, name: str, games: int = 1) -> None:
        """Score a Swiss bye as a win in each of the `games` that a pairing plays."""
        self.byes[name] += 1
        self.points[name] += games * self._worth.win

    def tally(self, one: str, other: str) -> Tally:
        """How `one` has done against `other`."""
        return Tally(self._wins[one, other], self._draws[one, other], self._wins[other, one])

    def report(
        self,
        *,
        game: str,
        format: str,
        games_planned: int,
        ratings: Mapping[str, Rating] | None = None,
        by_rating: bool = False,
    ) -> Report:
        """Rank by points, or `by_rating`. Those who tie share a rank, and keep their order."""
        rated = ratings or {}
        merit = self.points
        if by_rating:
            merit = {name: rated[name][0] if name in rated else -float("inf") for name in merit}
        ranked = sorted(merit, key=lambda name: -merit[name])
        table = tuple(tuple(self.tally(one, other) for other in ranked) for one in ranked)
        standings = []
        for name, row in zip(ranked, table, strict=True):
            rating, low, high = rated.get(name, (None, None, None))
            standings.append(
                Standing(
                    rank=1 + sum(other > merit[name] for other in merit.values()),
                    name=name,
                    points=self.points[name],
                    wins=sum(tally.wins for tally in row),
                    draws=sum(tally.draws for tally in row),
                    losses=sum(tally.losses for tally in row),
                    byes=self.byes[name],
                    rating=rating,
                    rating_low=low,
                    rating_high=high,
                )
            )
        return Report(
            game=game,
            format=format,
            games_played=self.games_played,
            games_planned=games_planned,
            standings=tuple(standings),
            cross_table=table,
        )
