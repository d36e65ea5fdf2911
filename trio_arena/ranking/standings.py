"""Adding results up into points, ranks and a cross table."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from trio_arena.engine.game import Result
from trio_arena.engine.session import MOVE_LIMIT
from trio_arena.ranking.report import BY_POINTS, Estimate, Report, Standing, Tally

_UNRATED = (None, None, None)


class Points(NamedTuple):
    """What each result of a game is worth."""

    win: float = 3
    draw: float = 1
    loss: float = 0


class Scoreboard:
    """The results so far among `names`. Any of them may meet any number of times.

    With more than two seats, a game counts as a result against each other player, by their places,
    and its points are the mean of those results.
    """

    def __init__(self, names: Iterable[str], worth: Points) -> None:
        #: Each player's points, in the order the names were given.
        self.points: dict[str, float] = dict.fromkeys(names, 0)
        self.games_played = 0
        self.byes = Counter[str]()
        self.forfeits = Counter[str]()
        #: How many games of each pair were aborted. A pair is here in both orders.
        self.aborted = Counter[tuple[str, str]]()
        self._worth = worth
        self._move_limit_games = 0
        self._verdicts = Counter[tuple[str, str]]()
        self._above = Counter[tuple[str, str]]()
        self._level = Counter[tuple[str, str]]()

    def enter(self, name: str) -> None:
        """Add a player, unless they are there already."""
        self.points.setdefault(name, 0)

    def games_of(self, name: str) -> int:
        """How many games count for a player."""
        return sum(self._verdicts[name, verdict] for verdict in ("win", "draw", "loss"))

    def add(self, first: str, second: str, result: Result) -> None:
        """Count one game for two, whose seat 0 was `first`."""
        self.add_games((first, second), result)

    def add_games(self, seated: Sequence[str], result: Result, count: int = 1) -> None:
        """Count games that went alike, given each seat's name. An aborted one scores for nobody."""
        self.games_played += count
        if result.aborted:
            for one, other in permutations(seated, 2):
                self.aborted[one, other] += count * (one != other)
            return
        self._move_limit_games += count * (result.reason == MOVE_LIMIT.reason)
        for seat, name in enumerate(seated):
            self._verdicts[name, result.verdict(seat)] += count
        for seat in result.forfeited:
            self.forfeits[seated[seat]] += count
        places, share = result.places(len(seated)), count / (len(seated) - 1)
        for (one, place), (other, rival) in permutations(zip(seated, places, strict=True), 2):
            worth = self._worth[(place >= rival) + (place > rival)]
            self.points[one] += worth * (count if len(seated) == 2 else share)
            if one != other and place <= rival:
                (self._above if place < rival else self._level)[one, other] += count

    def add_bye(self, name: str, games: int = 1) -> None:
        """Score a Swiss bye as a win in each of the `games` that a pairing plays."""
        self.byes[name] += 1
        self.points[name] += games * self._worth.win

    def tally(self, one: str, other: str) -> Tally:
        """How `one` has done against `other`."""
        above, level = self._above.get, self._level.get
        return Tally(above((one, other), 0), level((one, other), 0), above((other, one), 0))

    def pair_points(self) -> dict[tuple[str, str], float]:
        """What each has scored against each other, with 1 for a win and ½ for a draw."""
        points: dict[tuple[str, str], float] = dict(self._above)
        for pair, draws in self._level.items():
            points[pair] = points.get(pair, 0) + draws / 2
        return points

    def report(
        self,
        *,
        game: str,
        format: str,
        games_planned: int,
        ratings: Mapping[str, Estimate] | None = None,
        mean_scores: Mapping[str, Estimate] | None = None,
        versions: Mapping[str, str] | None = None,
        ranked_by: str = BY_POINTS,
        settle_ties: bool = False,
        shown: Mapping[str, str] | None = None,
        most_crossed: float = math.inf,
    ) -> Report:
        """Rank the players. Those who tie keep their order, which may `settle_ties`.

        `shown` has the only players to list, each with the name to show. With more of them than
        `most_crossed`, the cross table is left empty.
        """
        shown = {name: name for name in self.points} if shown is None else shown
        # Thirds of a point add up differently in another order.
        points = merit = {name: round(self.points[name], 6) for name in shown}
        if ranked_by != BY_POINTS:
            fitted = mean_scores or ratings or {}
            merit = {name: fitted[name][0] if name in fitted else -math.inf for name in points}
        ranked = sorted(merit, key=lambda name: -merit[name])
        standings, ranks = [], dict[float, int]()
        for number, name in enumerate(ranked, 1):
            rating = (ratings or {}).get(name, _UNRATED)
            mean = (mean_scores or {}).get(name, _UNRATED)
            standings.append(
                Standing(
                    rank=number if settle_ties else ranks.setdefault(merit[name], number),
                    name=shown[name],
                    points=points[name],
                    wins=self._verdicts[name, "win"],
                    draws=self._verdicts[name, "draw"],
                    losses=self._verdicts[name, "loss"],
                    byes=self.byes[name],
                    rating=rating[0],
                    rating_low=rating[1],
                    rating_high=rating[2],
                    mean_score=mean[0],
                    mean_score_low=mean[1],
                    mean_score_high=mean[2],
                    forfeits=self.forfeits[name],
                    version=(versions or {}).get(name),
                )
            )
        crossed = ranked if len(ranked) <= most_crossed else []
        firsts = [name for name in ranked if merit[name] == merit[ranked[0]]]
        return Report(
            game=game,
            format=format,
            games_played=self.games_played,
            games_planned=games_planned,
            standings=tuple(standings),
            cross_table=tuple(tuple(self.tally(one, other) for other in ranked) for one in crossed),
            ranked_by=ranked_by,
            leaders=tuple(shown[name] for name in firsts) if self.games_played else (),
            move_limit_games=self._move_limit_games,
        )
