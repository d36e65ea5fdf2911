"""A match between two bots, and what it adds up to."""

from collections.abc import Awaitable, Callable
from statistics import fmean

import attrs
import trio

from trio_arena.engine.session import MOVE_LIMIT
from trio_arena.programs.faults import BadProgram
from trio_arena.ranking.means import Mean
from trio_arena.ranking.repeats import Repeats
from trio_arena.ranking.scores import Rotations, Sprt
from trio_arena.referee import pool
from trio_arena.referee.faults import Cause
from trio_arena.referee.one_game import Forfeit, Timing
from trio_arena.referee.orders import Outcome, Progress, Series, WorkerConfig

# How far the other workers may run ahead of one that is held up, which bounds memory.
_MOST_WAITING = 200
# A bot that has forfeited so many games, and has yet to give one answer, is not tried again.
_MOST_SILENT_GAMES = 4
# A sequential test gives up when this many games are still only a few, repeated.
_MOST_REPEATED_GAMES = 64


class NeverAnswered(BadProgram):
    """A bot has started, and has forfeited its games without one answer."""


@attrs.define
class Forfeits:
    """All of one bot's forfeits from one cause, and the first of them in full."""

    first: Forfeit
    #: That game's number, from 0.
    number: int
    count: int = 0


class Totals:
    """What a run of games adds up to, in bounded memory. Each pair is in the order of the bots."""

    def __init__(self) -> None:
        self.games = 0
        self.timings = (Timing(), Timing())
        self.forfeits: tuple[dict[Cause, Forfeits], dict[Cause, Forfeits]] = ({}, {})
        #: Whether each bot has given any answer at all.
        self.answered = [False, False]
        #: Whether no more games are needed.
        self.settled = False

    def add(self, outcome: Outcome) -> None:
        self.games += 1
        if not (outcome.forfeits or outcome.unheard):
            self.answered = [True, True]
            return
        by_bot = {outcome.bot_in(each.seat, 2): each for each in reversed(outcome.forfeits)}
        for bot, forfeit in by_bot.items():
            first = Forfeits(forfeit, outcome.number)
            self.forfeits[bot].setdefault(forfeit.cause, first).count += 1
        for bot in outcome.heard_bots(2):
            self.answered[bot] = True

    def forfeit_count(self, bot: int) -> int:
        return sum(each.count for each in self.forfeits[bot].values())

    def silent(self, bot: int) -> Forfeit | None:
        """The first forfeit of a bot that has never answered."""
        forfeits = () if self.answered[bot] else self.forfeits[bot].values()
        return next((each.first for each in forfeits), None)


class MatchTotals(Totals):
    """Points and scores are the first bot's. The second has all the other seats."""

    def __init__(self, sprt: Sprt | None = None, *, seats: int = 2, by_score: bool = False) -> None:
        super().__init__()
        self.sprt, self.seats, self.by_score = sprt, seats, by_score
        #: The lead that the test has accepted.
        self.accepted: float | None = None
        self.wins = [0, 0]
        #: Games that nobody won, and those of them that reached the move limit.
        self.draws = self.move_limit_games = 0
        #: Games that their own rules gave up. They count for neither bot.
        self.aborted = 0
        #: The number of each bot's first lost game.
        self.first_loss: list[int | None] = [None, None]
        self.repeats = Repeats(seats)
        #: The share of the other seats that it finished above, with a half for a tie.
        self.points = Rotations(seats)
        #: For each whole rotation, its mean score, and its lead over the mean of the table.
        self.scores, self.leads = Mean(), Mean()
        self._score_sum = 0.0
        self._rotation: list[tuple[float, float]] = []

    def add(self, outcome: Outcome) -> None:
        super().add(outcome)
        self.repeats.add(outcome.fingerprint, outcome.move_count)
        result = outcome.result
        if result.aborted:
            self.aborted += 1
            self.points.add(None)
        elif winners := result.winners:
            winner = int(outcome.seat not in winners)
            self.wins[winner] += 1
            self.points.add(1 - winner if self.seats == 2 else _share(outcome))
            if self.first_loss[1 - winner] is None:
                self.first_loss[1 - winner] = outcome.number
        else:
            self.draws += 1
            self.move_limit_games += result.reason == MOVE_LIMIT.reason
            self.points.add(0.5 if self.seats == 2 else _share(outcome))
        if self.by_score:
            self._add_scores(outcome)
        if self.sprt is not None and not self.points.mid_rotation:
            self.accepted = self.sprt.accepted(self.tested) if self.telling else None
            hopeless = self.repeats.too_few and self.games >= _MOST_REPEATED_GAMES
            self.settled = hopeless or self.accepted is not None

    @property
    def tested(self) -> Rotations | Mean:
        """What the verdict and the sequential test go by."""
        return self.leads if self.by_score else self.points

    @property
    def mean_score(self) -> float:
        return self._score_sum / self.points.games

    @property
    def telling(self) -> bool:
        """False if the games say nothing of strength: they repeat, or a bot never answered."""
        return not (self.repeats.too_few or self.silent(0) or self.silent(1))

    def score_interval(self) -> tuple[float, float] | None:
        """The 95% interval of its share of the points."""
        return self.points.interval() if self.telling else None

    def mean_score_interval(self) -> tuple[float, float] | None:
        if not self.telling or (margin := self.scores.margin()) is None:
            return None
        return self.mean_score - margin, self.mean_score + margin

    def stronger(self) -> int | None:
        """The bot that the games show to be stronger, if they do."""
        if not self.telling:
            return None
        if self.sprt is not None:
            if self.accepted is None:
                return None
            if self.accepted == self.sprt.high and self.sprt.low >= 0:
                return 0
            if self.accepted == self.sprt.low and self.sprt.high <= 0:
                return 1
        if not self.by_score:
            low, high = (end - 0.5 for end in self.points.interval())
        elif (margin := self.leads.margin()) is None:
            return None
        else:
            low, high = self.leads.value - margin, self.leads.value + margin
        return 0 if low > 0 else 1 if high < 0 else None

    def _add_scores(self, outcome: Outcome) -> None:
        if not outcome.result.aborted:
            scores = outcome.result.scores or [0] * self.seats
            self._score_sum += (own := scores[outcome.seat])
            self._rotation.append((own, own - fmean(scores)))
        if not self.points.mid_rotation:
            if len(self._rotation) == self.seats:
                self.scores.add(fmean(own for own, _ in self._rotation))
                self.leads.add(fmean(lead for _, lead in self._rotation))
            self._rotation = []


def _share(outcome: Outcome) -> float:
    places = list(outcome.result.places(outcome.seats))
    own = places.pop(outcome.seat)
    return fmean((own < place) + (own == place) / 2 for place in places)


async def play_series(
    config: WorkerConfig,
    series: Series,
    totals: Totals,
    *,
    jobs: int,
    show: Callable[[list[Outcome]], Awaitable[None]] | None = None,
    open_pool: pool.OpenPool = pool.open_pool,
) -> None:
    """Add the games to `totals` until they run out or it is settled.

    They are added, and passed to `show`, in the order of their numbers, so that the result does not
    depend on `jobs`. Raises `BadProgram` if a bot cannot start or never answers, and
    what `Pool.play` raises.
    """
    waiting: dict[int, Progress] = {}
    caught_up = trio.Condition()

    async def take(_series: Series, progress: Progress) -> None:
        number = progress.outcomes[0].number
        waiting[number] = progress
        async with caught_up:
            while (due := waiting.pop(series.numbers[0] + totals.games, None)) is not None:
                added = _add(due, series, totals)
                if show is not None:
                    await show(added)
                if totals.settled:
                    playing.cancel()
                    waiting.clear()
            caught_up.notify_all()
            while number in waiting and len(waiting) > _MOST_WAITING:
                await caught_up.wait()

    jobs = 1 if series.in_order else min(jobs, len(series.numbers))
    with trio.CancelScope() as playing:
        async with open_pool(config, jobs) as opened:
            await opened.play([series], take)
    _refuse_silent(series, totals)


def _refuse_silent(series: Series, totals: Totals, least_games: int = 1) -> None:
    """Raise `BadProgram` for a bot that has forfeited `least_games` and has never answered."""
    for bot, spec in enumerate(each.text for each in series.bots):
        if (forfeit := totals.silent(bot)) is None:
            continue
        if forfeit.cause is Cause.START:
            raise BadProgram(forfeit.told(repr(spec)))
        if totals.forfeit_count(bot) >= least_games:
            raise NeverAnswered(forfeit.told(f"{spec!r} never answered, so there is no verdict"))


def _add(progress: Progress, series: Series, totals: Totals) -> list[Outcome]:
    """Add outcomes until `totals` is settled, and return those that were added."""
    for total, timing in zip(totals.timings, progress.timings, strict=True):
        total.add(timing)
    for count, outcome in enumerate(progress.outcomes, 1):
        totals.add(outcome)
        if outcome.forfeits:
            _refuse_silent(series, totals, _MOST_SILENT_GAMES)
        if totals.settled:
            return progress.outcomes[:count]
    return progress.outcomes
