"""Running a league: trial games, the schedule, and the table.

A league keeps no place of its own. What is due is worked out from the file and the results each
time, so a first run, a run after a crash and a run after a change are all the same thing.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import attrs

from trio_arena.contest.league_file import Entrant, digest
from trio_arena.contest.league_results import LeagueResults
from trio_arena.contest.orders import Progress, WorkerConfig
from trio_arena.contest.pool import Pool, Series
from trio_arena.contest.referee import Forfeit
from trio_arena.contest.reporting import Reporter
from trio_arena.engine.game import Result
from trio_arena.net.tasks import background
from trio_arena.ranking.pairing import most_swiss_rounds
from trio_arena.ranking.ratings import fit_ratings
from trio_arena.ranking.report import Report
from trio_arena.ranking.schedule import GAUNTLET, Schedule
from trio_arena.ranking.standings import Points, Scoreboard

_POINTS = Points(win=1, draw=0.5, loss=0)
_SPARRING_PARTNER = "random"


@attrs.frozen
class _Pairing(Series):
    """A pairing's games that are still to be played."""

    names: tuple[str, str]
    #: Stays the same for as long as the pairing's results stand.
    key: str


@attrs.frozen
class LeagueTable:
    """A league as its results stand."""

    report: Report
    #: How many games each bot has forfeited, if any.
    forfeits: Counter[str]
    due: list[_Pairing]


def config_for(results: LeagueResults, *, verbose: bool = False) -> WorkerConfig:
    league, stored = results.league, results.store is not None
    return WorkerConfig(
        game=league.game, bot_limits=league.bot_limits, keep_moves=stored, verbose=verbose
    )


async def try_out(
    pool: Pool, entrants: Sequence[Entrant], tell: Callable[[Entrant, Forfeit], None]
) -> list[Entrant]:
    """Give each bot one game, and return those that do not forfeit it. `tell` hears of the rest."""
    broken = set()

    async def take(series: Series, progress: Progress) -> None:
        forfeit = progress.outcomes[0].forfeit
        for entrant in entrants:
            if forfeit is not None and forfeit.seat == 0 and entrant.spec == series.bots[0]:
                broken.add(entrant)
                tell(entrant, forfeit)

    specs = dict.fromkeys(entrant.spec for entrant in entrants)
    await pool.play([Series((spec, _SPARRING_PARTNER), "trial", [0]) for spec in specs], take)
    return [entrant for entrant in entrants if entrant not in broken]


class Season:
    """The league in `results`, among `entrants`."""

    def __init__(self, results: LeagueResults, entrants: Sequence[Entrant]) -> None:
        self._results = results
        self._league = results.league
        self._entrants = {entrant.name: entrant for entrant in entrants}
        self._schedule = Schedule(
            self._league.format,
            list(self._entrants),
            swiss_rounds=min(self._league.rounds or 1, most_swiss_rounds(len(entrants))),
            challenger=self._league.challenger,
        )

    def table(self) -> LeagueTable:
        league, names = self._league, list(self._entrants)
        board, forfeits = Scoreboard(names, _POINTS), Counter[str]()
        due: list[_Pairing] = []
        schedule = self._schedule
        for number in range(schedule.length):
            if number == len(schedule.rounds):
                schedule.rounds.append(schedule.pair_next(board.points))
            for pair in schedule.rounds[number].games:
                pairing = self._score(pair, board, forfeits)
                due += [pairing] if pairing.numbers else []
            schedule.score_bye(number, board, league.games_per_pairing)
            if due and schedule.swiss:
                break
        report = board.report(
            game=league.game_name,
            format=league.format,
            games_planned=schedule.pairings * league.games_per_pairing,
            ratings=fit_ratings(names, board.tally),
            by_rating=league.format == GAUNTLET,
        )
        return LeagueTable(report, forfeits, due)

    async def play(self, pool: Pool, tell: Callable[[Sequence[str], Progress], None]) -> None:
        """Play all that is due. `tell` hears of games, and their bots' names, once stored."""

        reporter = Reporter(lambda: self.table().report)

        async def take(series: Series, progress: Progress) -> None:
            assert isinstance(series, _Pairing)
            await self._results.add(series.key, series.names, progress.outcomes)
            reporter.changed()
            tell(series.names, progress)

        async with background() as nursery:
            if self._results.store is not None:
                await self._results.publish(self.table().report)
                nursery.start_soon(reporter.follow, self._results.publish)
            while due := self.table().due:
                await pool.play(due, take)

    def _score(self, pair: tuple[str, str], board: Scoreboard, forfeits: Counter[str]) -> _Pairing:
        """Add the pair's finished games to `board` and `forfeits`, and return the rest."""
        results = self._results
        # Neither the file's order nor the alphabet decides who has the odd game's first move.
        names = sorted(pair, key=lambda name: digest(results.seed, sorted(pair), name))
        first, second = (self._entrants[name] for name in names)
        seed = digest(results.seed, names)
        key = digest(seed, self._league.game_fingerprint, first.fingerprint, second.fingerprint)
        unplayed = []
        for number in range(self._league.games_per_pairing):
            if (mark := results.marks.get((key, number))) is None:
                unplayed.append(number)
                continue
            seated = names[::-1] if number % 2 else names
            board.add(seated[0], seated[1], Result(mark.winner, aborted=mark.aborted))
            if mark.forfeit and mark.winner is not None:
                forfeits[seated[1 - mark.winner]] += 1
        return _Pairing((first.spec, second.spec), seed, unplayed, (first.name, second.name), key)
