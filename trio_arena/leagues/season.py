"""Playing a league: its schedule, and the table that its results make.

A league stores only its results. The games that are still due are worked out from those each time,
so a first run, a run after a crash and a run after a change to the file all take the same path.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import attrs
import trio

from trio_arena.engine.game import Result
from trio_arena.leagues.entrants import Entrant, series_of
from trio_arena.leagues.reporting import Reporter
from trio_arena.leagues.results import LeagueResults, seated_key
from trio_arena.leagues.settings import digest
from trio_arena.net.tasks import background
from trio_arena.ranking.field import Field
from trio_arena.ranking.pairing import most_swiss_rounds
from trio_arena.ranking.repeats import Repeats
from trio_arena.ranking.report import Dropped, Report
from trio_arena.ranking.schedule import ROUND_ROBIN, SWISS, Schedule
from trio_arena.ranking.seating import balanced_tables
from trio_arena.referee.orders import Progress, Series
from trio_arena.referee.pool import Pool
from trio_arena.store.structs import LeagueGame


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
    #: How many games count, by the key of their pairing.
    counted: Mapping[str, int]


class Season:
    """One run of the league in `results`, without the bots that are `dropped`."""

    def __init__(self, results: LeagueResults, dropped: Sequence[Dropped] = ()) -> None:
        league, game = results.league, results.league.settings.new_game()
        self._results, self._league, self._dropped = results, league, tuple(dropped)
        self._game, self._seats = game.name, game.seats or 2
        self._by_score = game.rank_by_score
        gone = {each.name for each in dropped}
        self._entrants = {each.name: each for each in league.entrants if each.name not in gone}
        self._by_lot = league.format == SWISS and results.setup.seeded_ties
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
        self,
        pool: Pool,
        table: LeagueTable,
        tell: Callable[[Sequence[str], Progress], None],
        *,
        publish: bool = True,
    ) -> LeagueTable:
        """Play on from `table` to the final one. Raises what `Pool.play` raises.

        `tell` hears of games once they are stored. With `publish`, the table is stored as it grows.
        """
        results, pairings = self._results, dict[str, _Pairing]()

        async def report() -> Report:
            return (await self.table()).report

        async def take(series: Series, progress: Progress) -> None:
            pairing = pairings[series.seed]
            await results.add(pairing.key, pairing.entrants, series.seed, progress.outcomes)
            reporter.changed()
            tell(series.names, progress)

        reporter = Reporter(report)
        await results.mark_counted(table.counted)
        async with background() as nursery:
            if publish and results.store is not None:
                so_far = partial(results.publish, finished=False)
                await so_far(table.report)
                nursery.start_soon(reporter.follow, so_far)
            while table.due:
                pairings = {pairing.seed: pairing for pairing, _ in table.due}
                schedule = [series_of(p.entrants, p.seed, due, proven=True) for p, due in table.due]
                await pool.play(schedule, take)
                table = await self.table()
                await results.mark_counted(table.counted)  # for the next round, if it is Swiss
        return table

    def _table(self) -> LeagueTable:
        league = self._league
        field = Field(self._names, seats=self._seats, by_score=self._by_score)
        due: list[tuple[_Pairing, Sequence[int]]] = []
        repeated: list[tuple[str, ...]] = []
        counted: dict[str, int] = {}

        def score(names: tuple[str, ...]) -> None:
            trio.from_thread.check_cancelled()
            pairing = self._pairings.get(names) or self._pair(names)
            counted[pairing.key] = self._games
            stored = self._results.games.get(pairing.key, {}).copy()  # games go on being added
            played = {number: game for number, game in stored.items() if number < self._games}
            if played:
                self._add(field, [entrant.name for entrant in pairing.entrants], played)
                if self._repeats(played):
                    repeated.append(tuple(dict.fromkeys(names)))
            if len(played) < self._games:
                numbers = range(self._games)
                due.append(
                    (pairing, [n for n in numbers if n not in played] if played else numbers)
                )

        if self._seats == 2 and league.tables is None:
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
        if league.tables is not None:
            sittings = Counter(chain(*tables))
            even = len({sittings[name] for name in self._names}) == 1
        report = field.report(
            game=self._game,
            format=league.format,
            games_planned=planned * self._games,
            even=even,
            versions={name: entrant.version for name, entrant in self._entrants.items()},
            settle_ties=self._by_lot and not due,
            most_crossed=league.most_crossed,
        )
        return LeagueTable(
            attrs.evolve(report, repeated=tuple(repeated), dropped=self._dropped), due, counted
        )

    def _tables(self) -> list[tuple[str, ...]]:
        """Who plays with whom, where the league says so itself, or has more than two seats."""
        if self._league.tables is not None:
            names = {each.key: name for name, each in self._entrants.items()}
            tables = [table for table in self._league.tables if names.keys() >= set(table)]
            return [tuple(names[key] for key in table) for table in tables]
        if (challenger := self._league.challenger) is None:
            return balanced_tables(self._drawn(self._names), self._seats)
        others = [name for name in self._names if name != challenger]
        return [(challenger, *[other] * (self._seats - 1)) for other in others]

    def _drawn(self, names: Sequence[str], *table: object) -> list[str]:
        """In an order that the seed settles, and neither the file nor the alphabet."""
        return sorted(names, key=lambda name: digest(self._results.setup.seed, *table, name))

    def _pair(self, table: tuple[str, ...]) -> _Pairing:
        league = self._league
        # Tables at which a bot sits twice may differ in nothing but their order.
        is_drawn = league.tables is None and len(set(table)) == len(table)
        names = self._drawn(table, sorted(table)) if is_drawn else table
        entrants = tuple(self._entrants[name] for name in names)
        if league.tables is None:
            seed = digest(self._results.setup.seed, [each.key for each in entrants])
            aliases = self._results.setup.aliases or {}
            hashes = [league.settings.fingerprint, *(each.fingerprint for each in entrants)]
            key = digest(seed, *(aliases.get(each, each) for each in hashes))
        else:
            # Stored games show their dice, so a new version must not meet the same ones.
            key = seated_key(entrants)
            seed = digest(self._results.setup.seed, key)
        pairing = self._pairings[table] = _Pairing(entrants, seed, key)
        return pairing

    def _add(self, field: Field, names: list[str], played: Mapping[int, LeagueGame]) -> None:
        seats = self._seats
        seatings = [names[-first:] + names[:-first] for first in range(seats)]
        rotations = defaultdict[int, list[tuple[int, Result]]](list)
        for number, game in sorted(played.items()):
            rotations[number // seats].append((number % seats, game.result))
        for rotation, count in Counter(map(tuple, rotations.values())).items():
            field.add([(seatings[first], result) for first, result in rotation], count)

    def _repeats(self, played: Mapping[int, LeagueGame]) -> bool:
        repeats = Repeats(self._seats)
        for game in played.values():
            if game.fingerprint is not None:
                repeats.add(game.fingerprint, game.move_count)
        return repeats.too_few
