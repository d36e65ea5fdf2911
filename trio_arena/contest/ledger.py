"""A league's results, in memory and in the store."""

import secrets
import sqlite3
from collections.abc import Sequence

import attrs

from trio_arena.contest.league_file import League
from trio_arena.contest.orders import Outcome
from trio_arena.contest.report import Report
from trio_arena.games.interface import Result
from trio_arena.hall.ids import Ids
from trio_arena.hall.journal import GameRecord, Move, Occupant, Terms
from trio_arena.store import contests
from trio_arena.store.database import StoreError
from trio_arena.store.store import Store

KIND = "league"


@attrs.frozen
class Mark:
    """All that standings need of one game."""

    #: The winner's seat.
    winner: int | None
    #: Whether the loser forfeited.
    forfeit: bool


@attrs.frozen
class Ledger:
    """Made by `open_ledger`. A game is among `marks` only once it is stored."""

    league: League
    store: Store | None
    id: str
    #: The file's seed, or else the one that was drawn at the league's first run.
    seed: int
    #: By the game's pairing and number.
    marks: dict[tuple[str, int], Mark]

    async def add(self, pairing: str, names: Sequence[str], outcomes: Sequence[Outcome]) -> None:
        marks = {o.number: Mark(o.winner, o.forfeit is not None) for o in outcomes}

        def job(db: sqlite3.Connection) -> None:
            for outcome in outcomes:
                key, game = f"{pairing}/{outcome.number}", self._record(names, outcome)
                contests.add_result(db, self.id, key, marks[outcome.number], game)

        if self.store is not None:
            await self.store.write(job)
        self.marks.update(((pairing, number), mark) for number, mark in marks.items())

    async def publish(self, report: Report) -> None:
        title, finished = self.league.title, report.games_played == report.games_planned
        if self.store is not None:
            await self.store.write(
                lambda db: contests.publish(db, self.id, report, title=title, finished=finished)
            )

    def _record(self, names: Sequence[str], outcome: Outcome) -> GameRecord:
        return GameRecord(
            id=Ids().game_id(),
            game=self.league.game_name,
            terms=Terms(system=KIND),
            players=[Occupant(names[outcome.bot_in(seat)]) for seat in (0, 1)],
            moves=[Move(*move) for move in outcome.moves or ()],
            started=outcome.started,
            ended=outcome.ended,
            result=Result(outcome.winner, outcome.reason),
        )


async def open_ledger(league: League, store: Store | None, *, fresh: bool = False) -> Ledger:
    """Take up the file's last league, or begin one. Raises `StoreError` if it is running."""
    contest_id, seed = Ids().game_id(), secrets.randbits(48)
    marks = {}
    if store is not None:
        claims, key = store.claims, str(league.path)

        def claim(db: sqlite3.Connection) -> tuple[str, int]:
            for last in contests.find(db, KIND, key=key)[:1]:
                if not claims.claim(last.id):
                    raise StoreError(f"another process is running the league {league.path.name}")
                if not fresh:
                    return last.id, last.setup["seed"]
            setup = {"seed": seed}
            contests.create(
                db, claims, contest_id, kind=KIND, key=key, title=league.title, setup=setup
            )
            return contest_id, seed

        contest_id, seed = await store.write(claim, impatient=True)
        for name, mark in (await store.read(lambda db: contests.results(db, contest_id))).items():
            pairing, _, number = name.partition("/")
            marks[pairing, int(number)] = Mark(**mark)
    return Ledger(league, store, contest_id, seed if league.seed is None else league.seed, marks)
