"""What a match's results say about two bots: the score, the Elo difference, and when to stop.

The unit is a rotation, in which a bot has each seat once, since that cancels the luck of the seats.
Both the interval and the sequential test come from the likelihood of a rotation's few possible
scores, so they stay sound where a normal approximation has no variance to go by: all wins, or all
draws.
"""

import math
from collections import Counter
from collections.abc import Callable

import attrs

from trio_arena.ranking.means import Mean

# Half the 95th percentile of chi-squared with one degree of freedom.
_INTERVAL_DROP = 1.9207
# That percentile is a large sample's. A Bartlett correction widens the interval of a small one.
_SMALL_SAMPLE = 2
_HALVINGS = 30
# Scores such as poker's have long tails, which a few samples do not show.
_FEWEST_TESTED_MEANS = 30

SPRT_ERROR_RATE = 0.05
#: The test ends when its log-likelihood ratio is this far from 0.
SPRT_BOUND = math.log((1 - SPRT_ERROR_RATE) / SPRT_ERROR_RATE)


def elo_of(score: float) -> float:
    """The rating difference at which `score` is expected. It is infinite for 0 and 1."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


class Rotations:
    """One bot's points, from 0 to 1 a game, added in the order of the games' numbers."""

    def __init__(self, seats: int = 2) -> None:
        self.games = 0
        self._seats = seats
        #: How many games were in rotations that gave each mean of points.
        self._counts = Counter[float]()
        self._open: list[float] = []
        self._added = 0

    @property
    def mid_rotation(self) -> bool:
        return self._added % self._seats != 0

    def add(self, points: float | None) -> None:
        """Add the next game. None is one that was aborted, and does not count."""
        self._added += 1
        if points is not None:
            self.games += 1
            self._open.append(points)
        if not self._added % self._seats and (games := self._open):
            self._counts[sum(games) / len(games)] += len(games)
            self._open = []

    @property
    def score(self) -> float:
        """The share of all points, from 0 to 1."""
        return sum(score * weight for score, weight in self._sample()) * self._seats / self.games

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the score."""
        score, drop = self.score, _INTERVAL_DROP * (1 + _SMALL_SAMPLE * self._seats / self.games)
        low = _boundary(0, score, lambda s: self.surprise(s) > drop) if score > 0 else 0
        high = _boundary(score, 1, lambda s: self.surprise(s) < drop) if score < 1 else 1
        return low, high

    def surprise(self, expected: float) -> float:
        """How much log-likelihood the results lose if the true score is `expected`."""
        # The likeliest distribution with that mean is the sample's, tilted by one multiplier.
        gaps = [(score - expected, weight) for score, weight in self._sample()]

        def rising(tilt: float) -> bool:
            return sum([weight * gap / (1 + tilt * gap) for gap, weight in gaps]) > 0

        tilt = _boundary(-1 / (1 - expected), 1 / expected, rising)
        return sum(weight * math.log1p(tilt * gap) for gap, weight in gaps)

    def _sample(self) -> list[tuple[float, float]]:
        """Each score with its weight. A rotation that lacks some games weighs so much less."""
        counts = list(self._counts.items())
        if games := self._open:
            counts.append((sum(games) / len(games), len(games)))
        return [(score, count / self._seats) for score, count in counts]


@attrs.frozen
class Sprt:
    """A sequential test of whether a bot's lead is `low` or `high`.

    The lead is in Elo if the results are `Rotations`, and in score a game if they are a `Mean`.
    """

    low: float
    high: float

    def ratio(self, results: Rotations | Mean) -> float:
        """The log-likelihood ratio, which is above 0 where the results favour `high`."""
        if isinstance(results, Mean):
            return results.ratio(self.low, self.high)
        return results.surprise(score_of(self.low)) - results.surprise(score_of(self.high))

    def accepted(self, results: Rotations | Mean) -> float | None:
        """Return `low` or `high` once the results decide, which only a whole rotation can."""
        early = (
            results.count < _FEWEST_TESTED_MEANS
            if isinstance(results, Mean)
            else results.mid_rotation
        )
        if early or abs(ratio := self.ratio(results)) < SPRT_BOUND:
            return None
        return self.high if ratio > 0 else self.low


def _boundary(low: float, high: float, is_below: Callable[[float], bool]) -> float:
    """Find where `is_below` stops being true. Neither end is ever tried."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if is_below(middle):
            low = middle
        else:
            high = middle
    return (low + high) / 2
