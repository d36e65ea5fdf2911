"""The store as the rest of the program uses it: a journal for the hall, and reads and writes."""

import logging
import secrets
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import trio

from trio_arena.engine.records import GameRecord, Played
from trio_arena.net.stalls import StallMeter
from trio_arena.net.tasks import background, leaves
from trio_arena.store import contests, live, refereed
from trio_arena.store.claims import Claims
from trio_arena.store.contests import StoredContest
from trio_arena.store.database import (
    FILE_NAME,
    BadStore,
    Connection,
    StoreError,
    connect,
    explained,
)
from trio_arena.store.history import History
from trio_arena.store.structs import RefereedGame
from trio_arena.store.writer import Done, Job, T, Writer

logger = logging.getLogger(__name__)

# After a crash, a turn clock is right to within this, in the player's favour.
_HEARTBEAT_SECONDS = 1.0
# A power cut undoes at most the moves of about this long.
_SYNC_SECONDS = 1.0


class Store(History):
    """The open file of one data folder, made by `open_store`. Each method raises `StoreError`."""

    def __init__(self, path: Path, writing: Connection, reading: sqlite3.Connection):
        self.path = path
        self.claims = Claims(path.parent)
        self.writer = Writer(writing, path)
        self.write = self.writer.write
        self._reading = reading
        self._read_limiter = trio.CapacityLimiter(1)
        self._owner = secrets.token_hex(8)
        self._live_games: set[str] = set()

    async def read(self, job: Job[T]) -> T:
        try:
            with explained(self.path):
                return await trio.to_thread.run_sync(job, self._reading, limiter=self._read_limiter)
        except BadStore as error:
            self.writer.stop_writing(error)
            raise

    async def write_durably(self, job: Job[T]) -> T:
        """Make a write that someone is about to be told of: now or not at all, and on the disk."""
        value = await self.write(job, impatient=True)
        await self.writer.sync()
        return value

    def store(self, entry: GameRecord | Played, done: Done[Any]) -> None:
        # The next turn begins once this is stored, so each job reads the time as it runs.
        if isinstance(entry, Played):
            return self.writer.add(_add_moves, entry, done)
        if entry.result is None:
            self._live_games.add(entry.id)
        else:
            self._live_games.discard(entry.id)
        return self.writer.add(self._save_games, entry, done)

    def _save_games(self, db: sqlite3.Connection, records: list[GameRecord]) -> None:
        for record in records:
            live.save(db, record, self._owner, time.time())

    async def caught_up(self) -> None:
        await self.write(lambda db: None, expendable=True)

    async def recover(self, system: str, port: int) -> Sequence[GameRecord]:
        def job(db: sqlite3.Connection) -> list[GameRecord]:
            self.claims.claim(self._owner)
            running = self.claims.is_claimed
            return live.recover(
                db, system, heir=self._owner, port=port, is_running=running, now=time.time()
            )

        return await self._take_over(job)

    async def trace(self, system: str, token_hash: str) -> Sequence[GameRecord]:
        found = await self.read(partial(live.find, system=system, token_hash=token_hash))
        if found is None:
            return []
        owner, record = found
        if record.result is not None:
            return [record]

        def job(db: sqlite3.Connection) -> list[GameRecord]:
            if self.claims.is_claimed(owner):
                return []
            return live.inherit(db, system, owner, self._owner, time.time())

        return await self._take_over(job)

    async def claim(self, name: str) -> bool:
        """Hold `name` for as long as the store is open, unless another process holds it."""
        return await self.write(lambda db: self.claims.claim(name), impatient=True)

    async def resume_contest(
        self,
        kind: str,
        choose: Callable[[list[StoredContest]], Iterable[StoredContest]],
        **filters: Any,
    ) -> tuple[StoredContest, dict[str, Any]] | None:
        """Take over a contest that no process is running, and return it with its results.

        `choose` is given those of `kind` that pass the filters of `contests.find`, newest first.
        It returns those that will do, best first.
        """

        def job(db: sqlite3.Connection) -> tuple[StoredContest, dict[str, Any]] | None:
            wanted = choose(contests.find(db, kind, **filters))
            contest = next((each for each in wanted if self.claims.claim(each.id)), None)
            return (contest, contests.results(db, contest.id)) if contest else None

        return await self.write(job, impatient=True)

    async def begin_contest(self, contest_id: str, **about: Any) -> None:
        """Add a contest that this process runs. `about` is as for `contests.create`."""
        await self.write(lambda db: contests.create(db, self.claims, contest_id, **about))

    async def add_games(
        self,
        games: Sequence[RefereedGame],
        league: str | None = None,
        results: Mapping[str, object] | None = None,
    ) -> None:
        """Store a referee's games in one write, with any league's `results` by their keys."""
        await self.write(lambda db: refereed.add(db, games, league, results or {}))

    async def is_running(self, contest_id: str) -> bool:
        return await self.write(lambda db: self.claims.is_claimed(contest_id), impatient=True)

    async def publish(self, contest_id: str, report: object, *, title: str, finished: bool) -> None:
        """Store a contest's latest report. Once it is finished, this process lets go of it."""

        def job(db: sqlite3.Connection) -> None:
            contests.publish(db, contest_id, report, title=title, finished=finished)
            if finished:
                self.claims.release(contest_id)

        await self.write(job)
        if finished:
            await self.writer.sync()

    async def _take_over(self, job: Job[list[GameRecord]]) -> list[GameRecord]:
        records = await self.write(job, impatient=True)
        self._live_games.update(record.id for record in records)
        return records

    async def _sync_often(self) -> None:
        while True:
            await trio.sleep(_SYNC_SECONDS)
            with suppress(StoreError):  # the next write will tell the host
                await self.writer.sync()

    async def _beat(self) -> None:
        stalls = StallMeter()
        while True:
            await trio.sleep(_HEARTBEAT_SECONDS)
            self.writer.check_file()
            stalled = stalls.read()
            if self._live_games and self.writer.trouble is None:
                with suppress(StoreError):  # the writer has told the host
                    beat = partial(
                        live.still_running, owner=self._owner, now=time.time(), stalled=stalled
                    )
                    await self.write(beat, expendable=True)


def _add_moves(db: sqlite3.Connection, moves: list[Played]) -> None:
    live.add_moves(db, moves, time.time())


@asynccontextmanager
async def open_store(folder: Path) -> AsyncIterator[Store]:
    """Open the file in `folder` for the length of the block, or raise `StoreError`.

    Leaving the block, even by cancellation, first stores whatever is still queued. If any
    write was lost by then, or the file was found damaged or gone, that raises `StoreError` too.
    """
    path = folder / FILE_NAME
    async with AsyncExitStack() as stack:
        connections = []
        for _ in ("writing", "reading"):
            connections.append(await trio.to_thread.run_sync(connect, path))
            stack.callback(connections[-1].close)
        with explained(path):
            store = Store(path, *connections)
        stack.callback(store.claims.release_all)
        failing, writing = False, trio.CancelScope(shield=True)

        async def keep_writing() -> None:
            with writing:  # it outlasts a stop, for the hand-ins that are still being stored
                await store.writer.run()

        try:
            async with background() as nursery:
                nursery.start_soon(keep_writing)
                nursery.start_soon(store._beat)
                nursery.start_soon(store._sync_often)
                try:
                    yield store
                finally:
                    writing.cancel()
        except BaseException as error:
            failing = any(isinstance(leaf, Exception) for leaf in leaves(error))
            raise
        finally:
            with trio.CancelScope(shield=True):
                loss = await store.writer.flush()
            if loss is not None:
                if not failing:
                    raise loss
                logger.error("%s", loss)  # so as not to hide the error that ended the block
