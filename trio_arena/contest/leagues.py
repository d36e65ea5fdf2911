"""Running a league: trial games, the schedule, and the table.

A league keeps no place of its own. What is due is worked out from the league and its results each
time, so a first run, a run after a crash and a run after a change are all the same thing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import attrs
import trio

from trio_arena.contest.entrants import Entrant, series_of
from trio_arena.contest.league_results import LeagueResults, result_of, result_only
from trio_arena.contest.orders import Progress, Series
from trio_arena.contest.pool import Pool
from trio_arena.contest.referee import Forfeit
from trio_arena.contest.reporting import Reporter
from trio_arena.contest.settings import digest
from trio_arena.engine import traits
from trio_arena.engine.game import Result
from trio_arena.net.tasks import background
from trio_arena.ranking.field import Field
from trio_arena.ranking.pairing import most_swiss_rounds
from trio_arena.ranking.repeats import Repeats
from trio_arena.ranking.report import Dropped, Report
from trio_arena.ranking.schedule import ROUND_ROBIN, SWISS, Schedule
from trio_arena.ranking.seating import balanced_tables
from trio_arena.store.structs import LeagueGame

#: What tells a trial game from those that count.
TRIAL_SEED = "trial"

_SPARRING_PARTNER = Entrant("random", "random", version="", fingerprint="")


@attrs.frozen
class _Pairing:
    """The bots of one table, in their seats for its first game."""

    entrants: tuple[Entrant, ...]
    seed: str
    #: Stays the same for as long as the pairing's results stand.
    key: str


@attrs.frozen
class LeagueTable:
    """A league as its results stand."""

    report: Report
    #: The games that can be played now, by their pairing.
    due: list[tuple[_Pairing, Sequence[int]]]


async def try_out(
    pool: Pool, entrants: Sequence[Entrant], tell: Callable[[Entrant, Forfeit], None]
) -> dict[Entrant, Forfeit]:
    """Give each bot one game, and return those that forfeit it. `tell` hears of each at once."""
    alike = defaultdict[tuple[str, str], list[Entrant]](list)
    for entrant in entrants:
        alike[entrant.spec, entrant.directory].append(entrant)
    broken = {}

    async def take(series: Series, progress: Progress) -> None:
        for forfeit in progress.outcomes[0].forfeits:
            if forfeit.seat == 0:
                for entrant in alike[series.bots[0], series.directories[0]]:
                    broken[entrant] = forfeit
                    tell(entrant, forfeit)

    trials = [series_of((same[0], _SPARRING_PARTNER), TRIAL_SEED, [0]) for same in alike.values()]
    await pool.play(trials, take)
    return {entrant: broken[entrant] for entrant in entrants if entrant in broken}


class Season:
    """The league in `results`, without the bots that are `dropped`."""

    def __init__(self, results: LeagueResults, dropped: Sequence[Dropped] = ()) -> None:
        league, game = results.league, results.league.settings.rules()
        self._results, self._league, self._dropped = results, league, tuple(dropped)
        self._game, self._seats = game.name, game.seats or 2
        self._by_score = traits.ranks_by_score(game)
        gone = {each.name for each in dropped}
        self._entrants = {each.name: each for each in league.entrants if each.name not in gone}
        self._by_lot = league.format == SWISS and results.seeded_ties
        self._names = self._drawn(list(self._entrants)) if self._by_lot else list(self._entrants)
        #: How many games a pairing plays. With more than two seats, it is whole rotations.
        self._games = league.games_per_pairing
        if self._seats > 2:
            self._games += -self._games % self._seats
        self._schedule: Schedule | None = None
        self._pairings: dict[tuple[str, ...], _Pairing] = {}
        self._thread = trio.CapacityLimiter(1)

    async def table(self) -> LeagueTable:
        """A large field takes a while, so it is worked out in a thread, which Ctrl-C abandons."""
        return await trio.to_thread.run_sync(
            self._table, abandon_on_cancel=True, limiter=self._thread
        )

    async def play(
        self, pool: Pool, table: LeagueTable, tell: Callable[[Sequence[str], Progress], None]
    ) -> LeagueTable:
        """Play on from `table` to the final one. `tell` hears of games once they are stored."""
        results, pairings = self._results, dict[str, _Pairing]()

        async def report() -> Report:
            return (await self.table()).report

        async def take(series: Series, progress: Progress) -> None:
            pairing = pairings[series.seed]
            await results.add(pairing.key, pairing.entrants, series.seed, progress.outcomes)
            reporter.changed()
            tell(series.names, progress)

        reporter = Reporter(report)
        async with background() as nursery:
            if results.store is not None:
                await results.publish(table.report)
                nursery.start_soon(reporter.follow, results.publish)
            while table.due:
                pairings = {pairing.seed: pairing for pairing, _ in table.due}
                await pool.play((series_of(p.entrants, p.seed, due) for p, due in table.due), take)
                table = await self.table()
        return table

    def _table(self) -> LeagueTable:
        league = self._league
        field = Field(self._names, seats=self._seats, by_score=self._by_score)
        due: list[tuple[_Pairing, Sequence[int]]] = []
        repeated: list[tuple[str, ...]] = []

        def score(names: tuple[str, ...]) -> None:
            trio.from_thread.check_cancelled()
            pairing = self._pairings.get(names) or self._pair(names)
            stored = self._results.marks.get(pairing.key, {}).copy()  # games go on being added
            marks = {number: mark for number, mark in stored.items() if number < self._games}
            if marks:
                self._add(field, [entrant.name for entrant in pairing.entrants], marks)
                if self._repeats(marks):
                    repeated.append(tuple(dict.fromkeys(names)))
            if len(marks) < self._games:
                numbers = range(self._games)
                due.append((pairing, [n for n in numbers if n not in marks] if marks else numbers))

        if self._seats == 2:
            schedule = self._schedule = self._schedule or Schedule(
                league.format,
                self._names,
                swiss_rounds=min(league.rounds or 1, most_swiss_rounds(len(self._names))),
                challenger=league.challenger,
            )
            planned = schedule.pairings
            for number in range(schedule.length):
                if number == len(schedule.rounds):
                    schedule.rounds.append(schedule.pair_next(field.merits()))
                for pair in schedule.rounds[number].games:
                    score(pair)
                schedule.score_bye(number, field.board, self._games)
                if due and schedule.swiss:
                    break
        else:
            planned = len(tables := self._tables())
            for table in tables:
                score(table)
        even = league.format == ROUND_ROBIN or (league.format == SWISS and not field.board.byes)
        report = field.report(
            game=self._game,
            format=league.format,
            games_planned=planned * self._games,
            even=even,
            versions={name: entrant.version for name, entrant in self._entrants.items()},
            settle_ties=self._by_lot and not due,
        )
        return LeagueTable(
            attrs.evolve(report, repeated=tuple(repeated), dropped=self._dropped), due
        )

    def _tables(self) -> list[tuple[str, ...]]:
        """Who plays with whom, where there are more than two seats."""
        if (challenger := self._league.challenger) is None:
            return balanced_tables(self._drawn(self._names), self._seats)
        others = [name for name in self._names if name != challenger]
        return [(challenger, *[other] * (self._seats - 1)) for other in others]

    def _drawn(self, names: Sequence[str], *table: object) -> list[str]:
        """In an order that the seed settles, and neither the file nor the alphabet."""
        return sorted(names, key=lambda name: digest(self._results.seed, *table, name))

    def _pair(self, table: tuple[str, ...]) -> _Pairing:
        # Tables at which a bot sits twice may differ in nothing but their order.
        names = self._drawn(table, sorted(table)) if len(set(table)) == len(table) else list(table)
        entrants = tuple(self._entrants[name] for name in names)
        seed = digest(self._results.seed, names)
        key = digest(seed, self._league.settings.fingerprint, *(e.fingerprint for e in entrants))
        pairing = self._pairings[table] = _Pairing(entrants, seed, key)
        return pairing

    def _add(self, field: Field, names: list[str], marks: Mapping[int, LeagueGame]) -> None:
        seats = self._seats
        seatings = [names[-first:] + names[:-first] for first in range(seats)]
        rotations = defaultdict[int, list[tuple[int, LeagueGame]]](list)
        for number, mark in sorted(marks.items()):
            rotations[number // seats].append((number % seats, result_only(mark)))
        for rotation, count in Counter(map(tuple, rotations.values())).items():
            games: list[tuple[Sequence[str], Result]] = [
                (seatings[first], result_of(mark)) for first, mark in rotation
            ]
            field.add(games, count)

    def _repeats(self, marks: Mapping[int, LeagueGame]) -> bool:
        repeats = Repeats(self._seats)
        for mark in marks.values():
            if mark.fingerprint is not None:
                repeats.add(mark.fingerprint, mark.move_count)
        return repeats.too_few
