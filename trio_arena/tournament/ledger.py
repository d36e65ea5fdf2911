"""A tournament in the store: what is written as it goes, and read back after a restart."""

import logging
import sqlite3
from collections.abc import Mapping
from functools import partial

import attrs
import msgspec
import trio

from trio_arena.contest.pairing import Round
from trio_arena.contest.report import Report
from trio_arena.games.interface import Result
from trio_arena.store import archive, contests
from trio_arena.store.database import StoreError
from trio_arena.store.store import Store
from trio_arena.store.writer import Job, T
from trio_arena.tournament.plan import Plan

logger = logging.getLogger(__name__)

_KIND = "tournament"
# How long storage may keep the players waiting. A write that takes longer stays queued.
_PATIENCE_SECONDS = 2.0


@attrs.frozen
class Setup:
    plan: Plan
    #: Each player's name in the order of joining, with the hash of their secret.
    tickets: Mapping[str, str | None]


@attrs.frozen
class Begun:
    """A room stores its game before the result comes here. This finds it after a stop between."""

    white: str
    black: str
    game_id: str


@attrs.frozen
class Played:
    white: str
    black: str
    result: Result

    @property
    def key(self) -> str:
        return f"game:{self.white}:{self.black}"


@attrs.frozen
class Saved:
    """A tournament as far as it had got."""

    id: str
    setup: Setup
    swiss_rounds: list[Round[str]]
    games: list[Played]


@attrs.frozen
class Ledger:
    """The tournaments of the server that asked for `port`. With no store it keeps nothing."""

    store: Store | None = None
    port: int = 0

    async def recover(self, *, fresh: bool) -> Saved | None:
        """Take over a stopped server's tournament, or with `fresh` close it for good.

        Raises `StoreError`.
        """
        if (store := self.store) is None:
            return None

        def job(db: sqlite3.Connection) -> Saved | None:
            contest = next((c for c in self._ours(db, fresh) if store.claims.claim(c.id)), None)
            if contest is not None and fresh:
                title = f"{contest.title} (given up)"
                contests.publish(db, contest.id, contest.report, title=title, finished=True)
                store.claims.release(contest.id)
            return None if contest is None or fresh else _load(db, contest)

        try:
            return await store.write(job, impatient=True)
        except msgspec.ValidationError as error:
            raise StoreError(
                f"the tournament in {store.path} cannot be resumed ({error}); "
                "start a new one with --fresh"
            ) from None

    async def begin(self, contest_id: str, setup: Setup, title: str, report: Report) -> None:
        def job(db: sqlite3.Connection) -> None:
            assert self.store is not None
            claims, key = self.store.claims, str(self.port)
            contests.create(db, claims, contest_id, kind=_KIND, key=key, title=title, setup=setup)
            contests.publish(db, contest_id, report, title=title, finished=False)

        await self._write(job)

    async def add_swiss_round(self, contest_id: str, number: int, paired: Round[str]) -> None:
        await self._add(contest_id, f"round:{number}", paired)

    async def begin_game(self, contest_id: str, game: Begun) -> None:
        """Call this before the game's room first runs, so that it is stored ahead of the game."""
        await self._add(contest_id, f"begun:{game.white}:{game.black}", game)

    async def add_game(self, contest_id: str, game: Played) -> None:
        await self._add(contest_id, game.key, game)

    async def publish(self, contest_id: str, title: str, report: Report, *, finished: bool) -> None:
        def job(db: sqlite3.Connection) -> None:
            contests.publish(db, contest_id, report, title=title, finished=finished)
            if finished and self.store is not None:
                self.store.claims.release(contest_id)

        await self._write(job)

    def _ours(self, db: sqlite3.Connection, fresh: bool) -> list[contests.Contest]:
        """The unfinished tournaments whose players may come to this port, likeliest first.

        A server on port 0 had no address of its own, and one that asks for port 0 has none. That
        is reason enough to go on with another port's tournament, but not to give it up.
        """
        found = contests.find(db, _KIND, unfinished=True)
        key, any_port = str(self.port), self.port == 0 and not fresh
        ours = [contest for contest in found if any_port or contest.key in (key, "0")]
        return sorted(ours, key=lambda contest: contest.key != key)

    async def _add(self, contest_id: str, key: str, entry: object) -> None:
        add = partial(contests.add_result, contest_id=contest_id, key=key, result=entry, game=None)
        await self._write(add)

    async def _write(self, job: Job[None]) -> None:
        if self.store is None:
            return
        try:
            with trio.move_on_after(_PATIENCE_SECONDS):
                await self.store.write(job)
        except (StoreError, sqlite3.IntegrityError) as error:
            logger.error("the tournament goes on, but is not being stored: %s", error)


def _load(db: sqlite3.Connection, contest: contests.Contest) -> Saved:
    """Read a tournament back, adding the result of any game that was stored without it."""
    entries = contests.results(db, contest.id).items()

    def read(prefix: str, kind: type[T]) -> list[T]:
        return [msgspec.convert(entry, kind) for key, entry in entries if key.startswith(prefix)]

    games = read("game:", Played)
    scored = {(game.white, game.black) for game in games}
    for begun in read("begun:", Begun):
        pair = (begun.white, begun.black)
        if pair not in scored and (stored := archive.load(db, begun.game_id)):
            games.append(game := Played(*pair, stored[0].result))
            contests.add_result(db, contest.id, game.key, game, None)
    setup = msgspec.convert(contest.setup, Setup)
    return Saved(contest.id, setup, read("round:", Round[str]), games)
