"""Rating a field of bots from their results, in any game: by places, or by mean score."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean

from trio_arena.engine.game import Result
from trio_arena.ranking.means import Mean
from trio_arena.ranking.report import BY_MEAN_SCORE, BY_POINTS, BY_RATING, Estimate, Report
from trio_arena.ranking.standings import Points, Scoreboard

_POINTS = Points(win=1, draw=0.5, loss=0)
_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep numpy to one thread, if it is first imported in this block.

    Its threads wait for each other by spinning. With games on every core, a fit then takes minutes.
    The variables are taken out again so that bots do not inherit them.
    """
    unset = [name for name in _THREAD_COUNTS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)


class Field:
    """The results among `names`, who may have met unevenly and in any order.

    The scale of its estimates is fixed by the `anchors`, or with none, by the whole field.
    """

    def __init__(
        self,
        names: Iterable[str],
        *,
        seats: int = 2,
        by_score: bool = False,
        anchors: Collection[str] = (),
    ) -> None:
        self.board = Scoreboard(names, _POINTS)
        self.seats = seats
        self.by_score = by_score
        #: What one pair's result counts for. A player's results against the others at one table are
        #: not independent: their sum varies (seats + 1) / 3 times as much as if they were.
        self.weight = 3 / (seats + 1)
        self._tables = defaultdict[tuple[str, ...], dict[str, Mean]](lambda: defaultdict(Mean))
        self._anchors = anchors
        #: The last fit, and how many games there were then.
        self._fitted: tuple[dict[str, Estimate], int] = {}, -1

    def add(self, rotation: Iterable[tuple[Sequence[str], Result]], count: int = 1) -> None:
        """Add games of one table that shared their dice, each as its seats' names and its result.

        `count` is how many rotations went just like this one.
        """
        scores = defaultdict[str, list[float]](list)
        for seated, result in rotation:
            self.board.add_games(seated, result, count)
            if self.by_score and not result.aborted:
                for name, score in zip(seated, result.scores or [0] * len(seated), strict=True):
                    scores[name].append(score)
        for name, own in scores.items():
            self._tables[tuple(sorted(seated))][name].add(fmean(own), count)

    def estimates(self) -> dict[str, Estimate]:
        """For all who have played, the mean score if the game goes by that, or else the Elo."""
        with _one_thread():  # imported late, since numpy would slow the start of every command
            from trio_arena.ranking import ratings

        (fitted, games), anchors = self._fitted, self._anchors
        if games == self.board.games_played:
            return fitted
        if self.by_score:
            fitted = ratings.fit_mean_scores(self._tables, anchors)
        else:
            points = self.board.pair_points()
            fitted = ratings.fit_elo(points, self.weight, anchors=anchors, earlier=fitted)
        self._fitted = fitted, self.board.games_played
        return fitted

    def merits(self) -> Mapping[str, float]:
        """What a Swiss round is paired by."""
        if not self.by_score:
            return self.board.points
        fitted = self.estimates()
        return {name: fitted[name][0] if name in fitted else 0 for name in self.board.points}

    def report(
        self,
        *,
        game: str,
        format: str,
        games_planned: int,
        even: bool,
        versions: Mapping[str, str] | None = None,
        settle_ties: bool = False,
        shown: Mapping[str, str] | None = None,
        most_crossed: float = math.inf,
    ) -> Report:
        """The table. Points rank it only if the schedule is `even`, so that they are comparable."""
        fitted = self.estimates()
        return self.board.report(
            game=game,
            format=format,
            games_planned=games_planned,
            ratings=None if self.by_score else fitted,
            mean_scores=fitted if self.by_score else None,
            versions=versions,
            ranked_by=BY_MEAN_SCORE if self.by_score else BY_POINTS if even else BY_RATING,
            settle_ties=settle_ties,
            shown=shown,
            most_crossed=most_crossed,
        )
