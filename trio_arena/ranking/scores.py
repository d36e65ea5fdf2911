"""What a match's results say about two bots: the score, the Elo difference, and when to stop.

The unit is a pair of games with the seats swapped, which cancels the first move's advantage. Both
the interval and the sequential test come from the likelihood of the pairs' five possible scores,
so they stay sound where a normal approximation has no variance to go by: all wins, or all draws.
"""

import math
from collections import Counter
from collections.abc import Callable

import attrs

_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
# Half the 95th percentile of chi-squared with one degree of freedom.
_INTERVAL_DROP = 1.9207
# That percentile is a large sample's. A Bartlett correction widens the interval of a small one.
_SMALL_SAMPLE_GAMES = 4
_HALVINGS = 30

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


class Pairs:
    """One bot's results, added game by game in the order of their numbers."""

    def __init__(self) -> None:
        self.games = 0
        #: How many pairs gave it 0, ½, 1, 1½ and 2 points.
        self.counts = [0] * len(_PAIR_SCORES)
        self._added = 0
        self._unpaired: float | None = None
        #: The points of games whose partners were aborted.
        self._lone = Counter[float]()

    @property
    def mid_pair(self) -> bool:
        return self._added % 2 == 1

    def add(self, points: float | None) -> None:
        """Add the next game. None is one that was aborted, and does not count."""
        first, self._unpaired = self._unpaired, None
        if not self.mid_pair:
            self._unpaired = points
        elif first is not None and points is not None:
            self.counts[int(2 * (first + points))] += 1
        else:
            self._lone.update(each for each in (first, points) if each is not None)
        self._added += 1
        self.games += points is not None

    @property
    def score(self) -> float:
        """The share of all points, from 0 to 1."""
        return sum(score * weight for score, weight in self._sample()) * 2 / self.games

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the score."""
        score, drop = self.score, _INTERVAL_DROP * (1 + _SMALL_SAMPLE_GAMES / self.games)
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
        sample: list[tuple[float, float]] = list(zip(_PAIR_SCORES, self.counts, strict=True))
        lone = self._lone + Counter([] if self._unpaired is None else [self._unpaired])
        sample += [(points, count / 2) for points, count in lone.items()]  # each is half a pair
        return [(score, weight) for score, weight in sample if weight]


@attrs.frozen
class Sprt:
    """A sequential test of whether the Elo difference is `elo0` or the higher `elo1`."""

    elo0: float
    elo1: float

    def ratio(self, pairs: Pairs) -> float:
        """The log-likelihood ratio, which is above 0 where the results favour `elo1`."""
        return pairs.surprise(score_of(self.elo0)) - pairs.surprise(score_of(self.elo1))

    def accepted(self, pairs: Pairs) -> float | None:
        """Return `elo0` or `elo1` once the results decide, which only a whole pair can."""
        if pairs.mid_pair or abs(ratio := self.ratio(pairs)) < SPRT_BOUND:
            return None
        return self.elo1 if ratio > 0 else self.elo0


def _boundary(low: float, high: float, is_below: Callable[[float], bool]) -> float:
    """Find where `is_below` stops being true. Neither end is ever tried."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if is_below(middle):
            low = middle
        else:
            high = middle
    return (low + high) / 2
