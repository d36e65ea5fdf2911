"""A league's results, in memory and in the store."""

import secrets
from collections import defaultdict
from collections.abc import Sequence

import attrs
import msgspec

from trio_arena.contest.entrants import Entrant
from trio_arena.contest.league_file import League
from trio_arena.contest.orders import Outcome
from trio_arena.contest.settings import digest
from trio_arena.contest.stored_games import to_store
from trio_arena.engine.game import Result
from trio_arena.engine.session import MOVE_LIMIT
from trio_arena.hall.ids import Ids
from trio_arena.ranking.report import Report
from trio_arena.store.database import StoreError
from trio_arena.store.store import Store
from trio_arena.store.structs import LeagueGame, LeagueSetup

KIND = "league"


@attrs.frozen
class LeagueResults:
    """Made by `open_results`. A game is among `marks` only once it is stored."""

    league: League
    store: Store | None
    id: str
    #: The file's seed, or else the one that was drawn at the league's first run.
    seed: int
    #: Whether the seed settles Swiss ties. A league that began by the file's order keeps to it.
    seeded_ties: bool
    #: By the key of the game's pairing, and then by its number.
    marks: defaultdict[str, dict[int, LeagueGame]]

    async def add(
        self, pairing: str, entrants: Sequence[Entrant], seed: str, outcomes: Sequence[Outcome]
    ) -> None:
        """Store games of the pairing with this key, given the entrants and seed of its series."""
        marks = {outcome.number: mark_of(outcome) for outcome in outcomes}
        if self.store is not None:
            games = to_store(self.league.settings, entrants, seed, outcomes, KIND)
            results = {f"{pairing}/{number}": mark for number, mark in marks.items()}
            await self.store.add_games(games, self.id, results)
        self.marks[pairing].update(marks)

    async def publish(self, report: Report) -> None:
        title, finished = self.league.title, report.games_played == report.games_planned
        if self.store is not None:
            await self.store.publish(self.id, report, title=title, finished=finished)


def mark_of(outcome: Outcome) -> LeagueGame:
    """The little of a game that standings need, which outlasts the pruning of the game itself."""
    return LeagueGame(
        outcome.winner,
        bool(outcome.forfeits),
        outcome.aborted,
        outcome.scores,
        outcome.forfeited,
        outcome.reason == MOVE_LIMIT.reason,
        outcome.fingerprint,
        outcome.move_count,
    )


def result_only(mark: LeagueGame) -> LeagueGame:
    """Without what tells of its moves, so that games with the same result are equal."""
    return msgspec.structs.replace(mark, fingerprint=None, move_count=0)


def result_of(mark: LeagueGame) -> Result:
    """The game's result, with every forfeit in `forfeited`."""
    forfeited = mark.forfeited
    if mark.forfeit and not forfeited and mark.winner is not None:
        forfeited = (1 - mark.winner,)
    reason = MOVE_LIMIT.reason if mark.move_limit else "played"
    return Result(
        mark.winner, reason, aborted=mark.aborted, scores=mark.scores, forfeited=forfeited
    )


async def open_results(
    league: League, store: Store | None, *, fresh: bool = False
) -> LeagueResults:
    """Take up the last league of this key, or begin one. Raises `StoreError` if it is running."""
    # Wide enough that a bot cannot work back to it, and so to the dice, from its own seeds.
    contest_id, setup = Ids().game_id(), LeagueSetup(secrets.randbits(128), seeded_ties=True)
    marks = defaultdict[str, dict[int, LeagueGame]](dict)
    if store is not None:
        key = league.key
        if not await store.claim(f"{KIND}-{digest(key)}"):
            raise StoreError(f"another process is running the league {league.title}")
        last = None if fresh else await store.resume_contest(KIND, lambda found: found[:1], key=key)
        if last is None:
            await store.begin_contest(
                contest_id, kind=KIND, key=key, title=league.title, setup=setup
            )
        else:
            contest, results = last
            contest_id, setup = contest.id, msgspec.convert(contest.setup, LeagueSetup)
            for name, mark in results.items():
                pairing, _, number = name.partition("/")
                marks[pairing][int(number)] = msgspec.convert(mark, LeagueGame)
    seed = setup.seed if league.seed is None else league.seed
    return LeagueResults(league, store, contest_id, seed, setup.seeded_ties, marks)
