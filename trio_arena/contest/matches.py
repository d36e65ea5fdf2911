"""A match between two bots, and what it adds up to."""

from collections.abc import Awaitable, Callable

import attrs
import trio

from trio_arena.contest.orders import Outcome, Progress, WorkerConfig
from trio_arena.contest.pool import Series, open_pool
from trio_arena.contest.referee import Forfeit, Timing
from trio_arena.programs.faults import BadBot, Cause
from trio_arena.ranking.scores import Pairs, Sprt

# How far the other workers may run ahead of one that is held up, which bounds memory.
_MOST_WAITING = 200


@attrs.define
class Forfeits:
    """All of one bot's forfeits from one cause, and the first of them in full."""

    first: Forfeit
    #: That game's number, from 0.
    number: int
    count: int = 0


class Totals:
    """What a run of games adds up to, in constant memory. Each pair is in the order of the bots."""

    def __init__(self) -> None:
        self.games = 0
        self.timings = (Timing(), Timing())
        self.forfeits: tuple[dict[Cause, Forfeits], dict[Cause, Forfeits]] = ({}, {})
        #: Whether no more games are needed.
        self.settled = False

    def add(self, outcome: Outcome) -> None:
        self.games += 1
        if (forfeit := outcome.forfeit) is not None:
            causes = self.forfeits[outcome.bot_in(forfeit.seat)]
            causes.setdefault(forfeit.cause, Forfeits(forfeit, outcome.number)).count += 1

    def forfeit_count(self, bot: int) -> int:
        return sum(each.count for each in self.forfeits[bot].values())


class MatchTotals(Totals):
    def __init__(self, sprt: Sprt | None = None) -> None:
        super().__init__()
        self.sprt = sprt
        #: The Elo difference that the test has accepted.
        self.accepted: float | None = None
        self.wins = [0, 0]
        self.draws = 0
        #: Games that their own rules gave up. They count for neither bot.
        self.aborted = 0
        #: The first bot's results.
        self.pairs = Pairs()

    def add(self, outcome: Outcome) -> None:
        super().add(outcome)
        if outcome.aborted:
            self.aborted += 1
            self.pairs.add(None)
        elif outcome.winner is None:
            self.draws += 1
            self.pairs.add(0.5)
        else:
            winner = outcome.bot_in(outcome.winner)
            self.wins[winner] += 1
            self.pairs.add(1 - winner)
        if self.sprt is not None:
            self.accepted = self.sprt.accepted(self.pairs)
            self.settled = self.accepted is not None


async def play_match(
    config: WorkerConfig,
    series: Series,
    totals: Totals,
    *,
    jobs: int,
    show: Callable[[list[Outcome]], Awaitable[None]] | None = None,
) -> None:
    """Add the games to `totals` until they run out or it is settled.

    They are added, and passed to `show`, in the order of their numbers, so that the result does not
    depend on `jobs`. Raises `BadBot` if a bot cannot start at all, and `PlayError`.
    """
    waiting: dict[int, Progress] = {}
    caught_up = trio.Condition()

    async def take(_series: Series, progress: Progress) -> None:
        number = progress.outcomes[0].number
        waiting[number] = progress
        async with caught_up:
            while (due := waiting.pop(totals.games, None)) is not None:
                added = _add(due, series, totals)
                if show is not None:
                    await show(added)
                if totals.settled:
                    playing.cancel()
                    waiting.clear()
            caught_up.notify_all()
            while number in waiting and len(waiting) > _MOST_WAITING:
                await caught_up.wait()

    with trio.CancelScope() as playing:
        async with open_pool(config, min(jobs, len(series.numbers))) as pool:
            await pool.play([series], take)


def _add(progress: Progress, series: Series, totals: Totals) -> list[Outcome]:
    """Add outcomes until `totals` is settled, and return those that were added."""
    first = progress.outcomes[0]
    if first.number == 0 and (forfeit := first.forfeit) and forfeit.cause is Cause.START:
        bot = series.bots[first.bot_in(forfeit.seat)]
        raise BadBot(": ".join([repr(bot), forfeit.reason, *forfeit.log[-1:]]))
    for total, timing in zip(totals.timings, progress.timings, strict=True):
        total.add(timing)
    added = []
    for outcome in progress.outcomes:
        if not totals.settled:
            totals.add(outcome)
            added.append(outcome)
    return added
