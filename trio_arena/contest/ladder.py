"""Playing a contest's ladder, a short batch of games at a time.

The ladder stores only its results. Each batch is chosen from those and from the versions in play,
so a start, a restart after a crash and a new version all take the same path.
"""

import heapq
import logging
import math
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

import attrs
import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.ladder_record import LadderRecord, load_record, player_for
from trio_arena.leagues.entrants import Entrant, series_of
from trio_arena.leagues.results import bare_result
from trio_arena.leagues.stored_games import to_store
from trio_arena.ranking.report import MOST_CROSSED, Estimate, Report
from trio_arena.referee.orders import Outcome, Progress, Series
from trio_arena.referee.pool import BotsLeftOut, Pool
from trio_arena.store.contests import LADDER
from trio_arena.store.ladders import RatingPoint, Rotations
from trio_arena.store.structs import to_json
from trio_arena.store.submissions import Submission

logger = logging.getLogger(__name__)

Seated = tuple[Entrant, ...]

# Starting a table's bots costs more than a quick game, so quick bots play more games at a sitting.
# A new version waits for the batch in hand, so slow ones play fewer.
_BATCH_SECONDS = 5
_MOST_GAMES_A_TABLE = 12
_TABLES_A_JOB = 2
_STORING_SECONDS = 5
# The table grows with the field, so it is stored again only after a game for so much of its size.
_TABLE_BYTES_A_GAME = 4096
#: For how long a bot that cannot be run is left out.
ASIDE_SECONDS = 60


class Sitting(NamedTuple):
    """One table of a batch."""

    seated: Seated
    games: int


class Ladder:
    """The ladder of one contest, in the server that runs it."""

    def __init__(self, contest: Contest, jobs: Callable[[], int]) -> None:
        self._contest = contest
        game = contest.file.settings.new_game()
        self._game, self._seats = game.name, game.seats or 2
        self.by_score = game.rank_by_score
        self.record = LadderRecord(contest.file)
        #: As of the last plan, for every version that has played.
        self.estimates: Mapping[str, Estimate] = {}
        self._jobs = jobs
        self._rotations = 1
        #: While this is above 0, only the store knows which games count, as after a cut-off write.
        self._unsure = 1
        self._in_play: dict[str, Submission] = {}
        #: Those in play, by their players in the record.
        self._entrants: dict[str, Entrant] = {}
        self._table: Report | None = None
        #: The table as it was last stored, and how many games have ended since, with their players.
        self._stored, self._new_games, self._newly_played = "", 0, set[str]()
        self._rng = Random()
        self._aside_until: dict[str, float] = {}
        self._failed_tables: set[frozenset[str]] = set()

    def table(self, names: Mapping[str, str]) -> Report | None:
        """The table of the last plan, with only those whose keys are in `names`, so named."""
        if (table := self._table) is None:
            return None
        now = {each.name: names.get(each.key) for each in self._entrants.values()}
        lines = (attrs.evolve(s, name=name) for s in table.standings if (name := now.get(s.name)))
        return attrs.evolve(table, standings=tuple(lines), cross_table=(), leaders=())

    def set_aside(self) -> set[str]:
        """The players in play that this machine could not run when it last tried."""
        now = trio.current_time()
        return {each for each in self._entrants if self._aside_until.get(each, now) > now}

    async def plan(self, *, last: bool = False, closed: bool = False) -> list[Sitting]:
        """Work the table out, and choose the next batch, unless this is the `last`.

        Once the contest is `closed`, only an entry that has an extension plays on, against the
        marked baselines. Unless there is one, the stored table stays as it is.
        """
        contest, record = self._contest, self.record
        if self._unsure:
            await contest.store.caught_up()
            record, self._unsure = await load_record(contest), 0
            self.record = record
        in_play = await contest.submissions.in_play()
        entrants = {player_for(each): each for each in contest.field_of(in_play)}
        if entrants.keys() != self._entrants.keys():
            # A new version's first games are far from even, so it is paired anew after a few.
            self._rotations, self._new_games = 1, self._new_games + 1
        for player in entrants:
            record.field.board.enter(player)
        extended = await contest.submissions.extensions()
        keys = {each.entry.key for each in in_play if not closed or each.entry.number in extended}
        count, aside = 0 if last else self._jobs() * _TABLES_A_JOB, self.set_aside()
        able = {player: each for player, each in entrants.items() if player not in aside}

        def work_out() -> tuple[Mapping[str, Estimate], list[Sitting], Report]:
            estimates, sittings = (
                record.field.estimates(),
                self._against_baselines(able, keys, count),
            )
            if not (sittings or closed):
                sittings = self._most_telling(able, count)
            return estimates, sittings, self._report(entrants, sittings)

        self.estimates, sittings, self._table = await trio.to_thread.run_sync(work_out)
        self._entrants, self._in_play = entrants, {each.entry.key: each for each in in_play}
        if keys or not closed:
            if not self._stored:
                await contest.results.mark_counted()
            await self._store_table(at_rest=not sittings)
        return sittings

    async def play(self, pool: Pool, sittings: Sequence[Sitting]) -> None:
        """Play a batch that `plan` chose. A game is stored once its whole rotation is played."""
        seats, by_seed, schedule = self._seats, dict[str, Seated](), []
        for seated, games in sittings:
            by_seed[seed := secrets.token_hex(16)] = await self._unpacked(seated)
            schedule.append(series_of(by_seed[seed], seed, range(games), proven=True))
        begun = defaultdict[tuple[str, int], dict[int, Outcome]](dict)

        unstored, began = defaultdict[str, list[list[Outcome]]](list), trio.current_time()

        async def take(series: Series, progress: Progress) -> None:
            whole = unstored[series.seed]
            for outcome in progress.outcomes:
                if outcome.failure is not None:
                    self._tell_failure(by_seed[series.seed], outcome.failure)
                rotation = begun[series.seed, outcome.number // seats]
                rotation[outcome.number] = outcome
                if len(rotation) == seats:
                    whole.append([rotation.pop(number) for number in sorted(rotation)])
            # A write costs far more than one game in it, so quick games share one.
            if whole and time.time() - whole[0][0].started > _STORING_SECONDS:
                await self._add(by_seed[series.seed], series.seed, unstored.pop(series.seed))

        try:
            await pool.play(schedule, take)
        except BotsLeftOut as error:
            self._set_aside(error)
        for seed, whole in unstored.items():
            if whole:
                await self._add(by_seed[seed], seed, whole)
        if (took := trio.current_time() - began) < _BATCH_SECONDS:
            self._rotations = min(2 * self._rotations, math.ceil(_MOST_GAMES_A_TABLE / seats))
        elif took > 3 * _BATCH_SECONDS:
            self._rotations = max(self._rotations // 2, 1)

    async def _unpacked(self, seated: Seated) -> Seated:
        versions = [self._in_play.get(each.key) for each in seated]
        pairs = zip(versions, seated, strict=True)
        return tuple([await self._contest.unpack(own) if own else bot for own, bot in pairs])

    def _against_baselines(
        self, able: Mapping[str, Entrant], keys: Collection[str], count: int
    ) -> list[Sitting]:
        """The games that the entries `keys` still owe the marked baselines, the least met first."""
        record, wanted = self.record, self._contest.file.marks.games
        owed = [
            (played, player, baseline)
            for name, baseline in record.marked.items()
            for player, entrant in able.items()
            if entrant.key in keys
            and baseline in able
            and (played := record.games_against(player, name)) < wanted
        ]
        most, others = self._rotations * self._seats, self._seats - 1
        return [
            Sitting((able[player], *[able[baseline]] * others), min(most, wanted - played))
            for played, player, baseline in heapq.nsmallest(count, owed, key=lambda each: each[0])
        ]

    def _most_telling(self, able: Mapping[str, Entrant], count: int) -> list[Sitting]:
        from trio_arena.ranking.ladder import next_tables  # late, as the fit sets numpy up

        field, games = self.record.field, self._rotations * self._seats
        tables = next_tables(
            field,
            field.estimates(),
            count=count,
            games=games,
            rng=self._rng,
            without=field.board.points.keys() - able.keys(),
            marked=self.record.marked.values(),
        )
        return [Sitting(tuple(able[player] for player in table), games) for table in tables]

    def _report(self, entrants: Mapping[str, Entrant], sittings: Sequence[Sitting]) -> Report:
        field, by_name = self.record.field, sorted(entrants, key=lambda each: entrants[each].name)
        return field.report(
            game=self._game,
            format=LADDER,
            games_planned=field.board.games_played + sum(each.games for each in sittings),
            even=False,
            versions={player: entrant.version for player, entrant in entrants.items()},
            shown={player: entrants[player].name for player in by_name},
            most_crossed=MOST_CROSSED,
        )

    async def _store_table(self, *, at_rest: bool) -> None:
        """Store it if that is due, with a point of the rating of each who has played since."""
        table, now = to_json(self._table), time.time()
        is_due = at_rest or self._new_games * _TABLE_BYTES_A_GAME >= len(table)
        if table == self._stored or not is_due:
            return
        points = {
            entrant.key: RatingPoint(now, entrant.version, *self.estimates[player])
            for player, entrant in self._entrants.items()
            if player in self._newly_played and player in self.estimates
        }
        contest, named = self._contest, [each.entry for each in self._in_play.values()]
        if await contest.results.publish(table, contest.file.title, points, named):
            self._stored, self._new_games, self._newly_played = table, 0, set()

    def _set_aside(self, error: BotsLeftOut) -> None:
        """Go on without the bots that this machine cannot run, and try them again in a while."""
        players = {entrant.name: player for player, entrant in self._entrants.items()}
        for name, reason in error.reasons.items():
            if players[name] not in self._aside_until:
                title = self._contest.file.title
                logger.error("%s: %s must wait, and will try again: %s", title, name, reason)
            self._aside_until[players[name]] = trio.current_time() + ASIDE_SECONDS

    def _tell_failure(self, table: Seated, failure: str) -> None:
        """Tell the host, once for each set of versions."""
        if (players := frozenset(map(player_for, table))) not in self._failed_tables:
            self._failed_tables.add(players)
            logger.error(
                "%s: the game failed between %s: %s; such games count for nobody",
                self._contest.file.title,
                " and ".join(sorted({each.name for each in table})),
                failure,
            )

    async def _add(self, table: Seated, seed: str, rotations: list[list[Outcome]]) -> None:
        alike = Counter(tuple(bare_result(game.result) for game in each) for each in rotations)
        seated = tuple((entrant.key, entrant.fingerprint) for entrant in table)
        results = [Rotations(seated, games, times) for games, times in alike.items()]
        outcomes = [outcome for rotation in rotations for outcome in rotation]
        games = to_store(self._contest.file.settings, table, seed, outcomes, LADDER)
        entries = [self._in_play[each.key].entry for each in table if each.key in self._in_play]
        self._unsure += 1
        if await self._contest.results.add(games, results, entries):
            self.record.add(results)
            self._new_games += len(games)
            self._newly_played.update(map(player_for, table))
        self._unsure -= 1
