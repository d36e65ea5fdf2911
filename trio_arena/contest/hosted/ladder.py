"""Playing a contest's ladder, a short batch of games at a time.

It keeps no place of its own. Each batch is chosen from the versions in play and their stored
results, so a start, a restart after a crash and a new version are all the same thing.
"""

import logging
import math
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random

import trio

from trio_arena.contest.entrants import Entrant, series_of
from trio_arena.contest.hosted.contest import HostedContest
from trio_arena.contest.league_results import mark_of, result_of, result_only
from trio_arena.contest.orders import Outcome, Progress, Series
from trio_arena.contest.pool import Pool
from trio_arena.contest.stored_games import to_store
from trio_arena.engine import traits
from trio_arena.ranking.field import Field
from trio_arena.ranking.report import Estimate, Report, Tally
from trio_arena.store.ladders import KIND, RatingPoint, Rotations
from trio_arena.store.submissions import Submission

logger = logging.getLogger(__name__)

Seated = tuple[Entrant, ...]

# Starting a table's bots costs more than a quick game, so quick bots play more games at a sitting.
# A new version waits for the batch in hand, so slow ones play fewer.
_BATCH_SECONDS = 5
_MOST_GAMES_A_TABLE = 12
_TABLES_A_JOB = 2


class Ladder:
    def __init__(self, contest: HostedContest, jobs: Callable[[], int]) -> None:
        self._contest = contest
        game = contest.file.settings.rules()
        self._game, self._seats = game.name, game.seats or 2
        self.by_score = traits.ranks_by_score(game)
        self._jobs = jobs
        self._rotations = 1
        self._in_play: list[Submission] | None = None
        self._entrants: dict[str, Entrant] = {}
        self._field = self._new_field(())
        #: Each name's version and estimate, as last published.
        self._shown: dict[str, tuple[str, Estimate]] | None = None
        self._rng = Random()
        self._failed_tables: set[frozenset[Entrant]] = set()

    def forget(self) -> None:
        """After a batch was cut short, only the store knows which of its games count."""
        self._in_play = None

    async def plan(self, *, last: bool = False) -> list[Seated]:
        """Publish the table as it stands, and choose the next batch, unless this is the `last`."""
        contest = self._contest
        if (in_play := await contest.submissions.in_play()) != self._in_play:
            self._entrants = {each.name: each for each in contest.field_of(in_play)}
            await contest.store.caught_up()  # with the last writes of a batch that was cut short
            results = await contest.results.among(_keys(self._entrants.values()))
            self._field = await trio.to_thread.run_sync(self._new_field, results)
            # A new version's first games are far from even, so it is paired anew after a few.
            self._in_play, self._rotations = in_play, 1
        report, estimates, tables = await trio.to_thread.run_sync(self._work_out, last)
        now = {name: (self._entrants[name].version, each) for name, each in estimates.items()}
        if self._shown is None:
            stored = await contest.results.ratings()
            latest = {name: points[-1] for name, points in stored.items()}
            self._shown = {n: (p.version, (p.rating, p.low, p.high)) for n, p in latest.items()}
        points = {
            name: RatingPoint(time.time(), version, *estimate)
            for name, (version, estimate) in now.items()
            if self._shown.get(name) != (version, estimate)
        }
        await contest.results.publish(report, contest.file.title, points)
        self._shown = now
        return [tuple(self._entrants[name] for name in table) for table in tables]

    async def play(self, pool: Pool, tables: Sequence[Seated]) -> None:
        """Play a batch that `plan` chose. A game is stored once its whole rotation is played."""
        contest, seats = self._contest, self._seats
        playing = {entrant.name for table in tables for entrant in table}
        for submission in self._in_play or ():
            if submission.member.name in playing:
                await contest.unpack(submission)
        by_seed = {secrets.token_hex(16): table for table in tables}
        begun = defaultdict[tuple[str, int], dict[int, Outcome]](dict)

        async def take(series: Series, progress: Progress) -> None:
            whole = []
            for outcome in progress.outcomes:
                if outcome.failure is not None:
                    self._tell_failure(by_seed[series.seed], outcome.failure)
                rotation = begun[series.seed, outcome.number // seats]
                rotation[outcome.number] = outcome
                if len(rotation) == seats:
                    whole.append([rotation.pop(number) for number in sorted(rotation)])
            if whole:
                await self._add(by_seed[series.seed], series.seed, whole)

        numbers, began = range(self._rotations * seats), trio.current_time()
        await pool.play([series_of(table, seed, numbers) for seed, table in by_seed.items()], take)
        if (took := trio.current_time() - began) < _BATCH_SECONDS:
            self._rotations = min(2 * self._rotations, math.ceil(_MOST_GAMES_A_TABLE / seats))
        elif took > 3 * _BATCH_SECONDS:
            self._rotations = max(self._rotations // 2, 1)

    async def opponents(self, name: str, fingerprint: str) -> dict[str, Tally]:
        """How one version has done against each other name, in any of their versions."""
        results = await self._contest.results.of(name, fingerprint)
        names = sorted({other for each in results for other, _ in each.seated})
        field = Field(names, seats=self._seats)
        await trio.to_thread.run_sync(_add_to, field, results)
        return {other: field.board.tally(name, other) for other in names if other != name}

    def _tell_failure(self, table: Seated, failure: str) -> None:
        """Tell the host, once for each set of versions."""
        if (versions := frozenset(table)) not in self._failed_tables:
            self._failed_tables.add(versions)
            logger.error(
                "%s: the game failed between %s: %s; such games count for nobody",
                self._contest.file.title,
                " and ".join(sorted(each.name for each in versions)),
                failure,
            )

    async def _add(self, table: Seated, seed: str, rotations: list[list[Outcome]]) -> None:
        alike = Counter(tuple(map(result_only, map(mark_of, each))) for each in rotations)
        results = [Rotations(_keys(table), games, times) for games, times in alike.items()]
        outcomes = [outcome for rotation in rotations for outcome in rotation]
        games = to_store(self._contest.file.settings, table, seed, outcomes, KIND)
        await self._contest.results.add(games, results)
        _add_to(self._field, results)

    def _new_field(self, results: Iterable[Rotations]) -> Field:
        field = Field(sorted(self._entrants), seats=self._seats, by_score=self.by_score)
        _add_to(field, results)
        return field

    def _work_out(self, last: bool) -> tuple[Report, dict[str, Estimate], list[tuple[str, ...]]]:
        field, games = self._field, self._rotations * self._seats
        estimates = field.estimates()
        from trio_arena.ranking.ladder import next_tables  # late, as `estimates` imports numpy

        count = 0 if last else self._jobs() * _TABLES_A_JOB
        tables = next_tables(field, estimates, count=count, games=games, rng=self._rng)
        report = field.report(
            game=self._game,
            format=KIND,
            games_planned=field.board.games_played + len(tables) * games,
            even=False,
            versions={name: entrant.version for name, entrant in self._entrants.items()},
        )
        return report, estimates, tables


def _keys(entrants: Iterable[Entrant]) -> tuple[tuple[str, str], ...]:
    return tuple((entrant.name, entrant.fingerprint) for entrant in entrants)


def _add_to(field: Field, results: Iterable[Rotations]) -> None:
    for seated, games, times in results:
        names = [name for name, _ in seated]
        field.add(
            [
                (names[-first:] + names[:-first], result_of(each))
                for first, each in enumerate(games)
            ],
            times,
        )
