"""A bot's score against a baseline, and whether that beats it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from trio_arena.engine.game import Result
from trio_arena.ranking.means import Mean
from trio_arena.ranking.scores import Rotations

BEATEN, NOT_BEATEN, TOO_CLOSE = "beaten", "not beaten", "too close to tell"

# Enough to undo the rounding of sums, and too few to matter to a score.
_DIGITS = 9


class Score(NamedTuple):
    """How one bot has done against one baseline."""

    #: Its share of the points, or its lead a game where the game is ranked by score.
    score: float
    #: The ends of the 95% interval, if there are enough games for one.
    low: float | None
    high: float | None
    games: int
    forfeits: int
    baseline_forfeits: int


class Pass(NamedTuple):
    """What it takes to beat a baseline: a share of the points, or with None, a sure lead."""

    score: float | None

    def is_met(self, found: Score) -> bool:
        """The verdict that a mark goes by."""
        if self.score is None:
            return found.low is not None and found.low > 0
        return found.score >= self.score

    def outlook(self, found: Score) -> str:
        """What the interval says: `BEATEN`, `NOT_BEATEN` or `TOO_CLOSE`."""
        if found.low is None or found.high is None:
            return TOO_CLOSE
        if self.is_met(found._replace(score=found.low)):
            return BEATEN
        is_short = found.high <= 0 if self.score is None else found.high < self.score
        return NOT_BEATEN if is_short else TOO_CLOSE


class Duel:
    """The games of one bot against a baseline that fills all the other seats."""

    def __init__(self, seats: int, *, by_score: bool) -> None:
        #: How many games were played, also those that were aborted.
        self.played = 0
        self._seats, self._by_score = seats, by_score
        #: How many rotations gave the bot these points or leads, one for each game that counts.
        self._rotations = Counter[tuple[float, ...]]()
        self._forfeits = self._baseline_forfeits = 0
        self._scored: tuple[int, Score | None] = (0, None)

    def add(self, rotation: Sequence[Result], first_seat: int = 0, times: int = 1) -> None:
        """Add a whole rotation, in whose first game the bot had `first_seat`."""
        gains = []
        for number, result in enumerate(rotation):
            if not result.aborted:
                seat = (first_seat + number) % self._seats
                gains.append(self._gain(result, seat))
                self._forfeits += times if seat in result.forfeited else 0
                self._baseline_forfeits += times if {*result.forfeited} - {seat} else 0
        if gains:
            self._rotations[tuple(gains)] += times
        self.played += times * len(rotation)

    def score(self) -> Score | None:
        """None until a game counts. It may be called from a thread while games are added."""
        if self._scored[0] != (played := self.played):
            self._scored = played, self._work_out(sorted(self._rotations.copy().items()))
        return self._scored[1]

    def _gain(self, result: Result, seat: int) -> float:
        others = [other for other in range(self._seats) if other != seat]
        if self._by_score:
            scores = result.scores or [0] * self._seats
            return scores[seat] - fmean(scores[other] for other in others)
        places = result.places(self._seats)
        above = sum(places[seat] < places[other] for other in others)
        level = sum(places[seat] == places[other] for other in others)
        return (above + level / 2) / len(others)

    def _work_out(self, rotations: Sequence[tuple[tuple[float, ...], int]]) -> Score | None:
        if not rotations:
            return None
        ends: Sequence[float | None]
        if self._by_score:
            lead = Mean()
            for gains, times in rotations:
                lead.add(fmean(gains), times)
            value, reach = lead.value, lead.margin()
            ends = (None, None) if reach is None else (value - reach, value + reach)
        else:
            points = Rotations(self._seats)
            for gains, times in rotations:
                for gain in [*gains, *[None] * (self._seats - len(gains))] * times:
                    points.add(gain)
            value, ends = points.score, points.interval()
        low, high = (end and round(end, _DIGITS) for end in ends)
        games = sum(len(gains) * times for gains, times in rotations)
        return Score(
            round(value, _DIGITS), low, high, games, self._forfeits, self._baseline_forfeits
        )
