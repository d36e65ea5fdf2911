"""A league's results, in memory and in the store."""

import secrets
from collections.abc import Sequence

import attrs
import msgspec

from trio_arena.contest.league_file import League, digest
from trio_arena.contest.orders import Outcome
from trio_arena.engine.records import GameRecord, Occupant, RoomOptions
from trio_arena.engine.session import Move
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
    #: By the game's pairing and number.
    marks: dict[tuple[str, int], LeagueGame]

    async def add(self, pairing: str, names: Sequence[str], outcomes: Sequence[Outcome]) -> None:
        marks = {o.number: LeagueGame(o.winner, o.forfeit is not None, o.aborted) for o in outcomes}
        if self.store is not None:
            await self.store.add_results(
                self.id,
                [
                    (f"{pairing}/{o.number}", marks[o.number], self._record(names, o))
                    for o in outcomes
                ],
            )
        self.marks.update(((pairing, number), mark) for number, mark in marks.items())

    async def publish(self, report: Report) -> None:
        title, finished = self.league.title, report.games_played == report.games_planned
        if self.store is not None:
            await self.store.publish(self.id, report, title=title, finished=finished)

    def _record(self, names: Sequence[str], outcome: Outcome) -> GameRecord:
        return GameRecord(
            id=Ids().game_id(),
            game=self.league.game_name,
            rules=self.league.rules,
            options=RoomOptions(system=KIND),
            players=[Occupant(names[outcome.bot_in(seat)]) for seat in (0, 1)],
            moves=[Move(*move) for move in outcome.moves or ()],
            started=outcome.started,
            ended=outcome.ended,
            result=outcome.result,
        )


async def open_results(
    league: League, store: Store | None, *, fresh: bool = False
) -> LeagueResults:
    """Take up the file's last league, or begin one. Raises `StoreError` if it is running."""
    contest_id, seed = Ids().game_id(), secrets.randbits(48)
    marks = {}
    if store is not None:
        key = str(league.path)
        if not await store.claim(f"{KIND}-{digest(key)}"):
            raise StoreError(f"another process is running the league {league.path.name}")
        last = None if fresh else await store.resume_contest(KIND, lambda found: found[:1], key=key)
        if last is None:
            setup = LeagueSetup(seed)
            await store.begin_contest(
                contest_id, kind=KIND, key=key, title=league.title, setup=setup
            )
        else:
            contest, results = last
            contest_id, seed = contest.id, msgspec.convert(contest.setup, LeagueSetup).seed
            for name, mark in results.items():
                pairing, _, number = name.partition("/")
                marks[pairing, int(number)] = msgspec.convert(mark, LeagueGame)
    return LeagueResults(
        league, store, contest_id, seed if league.seed is None else league.seed, marks
    )
