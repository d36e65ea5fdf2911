"""Writes, batched into one transaction at a time in a thread, so the event loop never waits."""

import itertools
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import attrs
import msgspec
import trio

from trio_arena.store.database import (
    BadStore,
    Connection,
    OpenFile,
    StoreError,
    explained,
    log_of,
    transaction,
)

logger = logging.getLogger(__name__)

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]
AddRows = Callable[[sqlite3.Connection, list[T]], None]
#: Called with a row once it is committed, or with the row and the error that it failed by.
Done = Callable[[T, Exception | None], None]

_MOST_QUEUED = 20_000
_ROWS_AT_ONCE = 50
_LOCK_WAIT_SECONDS = 0.5
_RETRY_SECONDS = 0.25
# A commit and its trip to the thread cost more than a move. So among many games commits are spaced
# out, and games share them. The share of each game is less than its move takes to handle, so this
# slows no server that is flat out. Below the shortest gap, sleeping would cost more than it saves.
_GAP_SECONDS_PER_GAME = 50e-6
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.001, 0.01

_OWN_FAULTS = (sqlite3.IntegrityError, sqlite3.ProgrammingError, sqlite3.DataError)


@attrs.define(eq=False)
class _Write:
    #: What stores `row`, together with the rows of its neighbours in the queue that have the same.
    add_rows: AddRows[Any]
    row: Any
    done: Done[Any]
    #: Whether to give up when the file cannot be written, instead of staying queued.
    impatient: bool = False
    #: Whether nothing is lost if it is never stored.
    expendable: bool = False
    error: Exception | None = None


class Writer:
    """While one batch is being committed the next one gathers, so batches grow with the load."""

    def __init__(self, db: Connection, path: Path) -> None:
        db.share(path, _LOCK_WAIT_SECONDS)
        self._db = db
        self._path = path
        self._file = OpenFile(path)
        self._log = log_of(path).open("r+b")  # now, while there are descriptors to spare
        self._lost = 0
        #: How many batches have been committed, and how many of those are known to be on the disk.
        self._committed = self._synced = 0
        self._queue: list[_Write] = []
        self._wanted = trio.Event()
        self._limiter = trio.CapacityLimiter(1)
        #: Why the last batch failed, while writes are failing.
        self.trouble: StoreError | None = None
        #: The games in play. The more there are, the longer is the gap between commits.
        self.games: Sized = ()

    async def write(self, job: Job[T], *, impatient: bool = False, expendable: bool = False) -> T:
        """Run `job` in a transaction, and return its value once that is committed.

        While the disk is full or the file is locked, jobs wait their turn and are run again, even
        if their caller is cancelled. An `impatient` one raises `StoreError` instead. Any
        other that is never stored counts as lost, unless it is `expendable`.
        """
        values, done = list[T](), trio.Event()
        write = _Write(
            lambda db, _: values.append(job(db)),
            None,
            lambda *_: done.set(),
            impatient,
            impatient or expendable,
        )
        self._enqueue(write)
        await done.wait()
        if write.error is not None:
            raise write.error
        return values[-1]

    def add(self, add_rows: AddRows[T], row: T, done: Done[T]) -> None:
        """Like `write` with no waiting. Rows that are queued in a run share a call of `add_rows`.

        The thread gives up the GIL in each statement, and may wait long for a busy event loop to
        hand it back. So a statement for each move would fall behind just when there are many.
        """
        self._enqueue(_Write(add_rows, row, done))

    def _enqueue(self, write: _Write) -> None:
        if len(self._queue) >= _MOST_QUEUED or isinstance(self.trouble, BadStore):
            error = self.trouble or StoreError(f"too many writes are waiting for {self._path}")
            self._refuse(write, error)
        else:
            self._queue.append(write)
            self._wanted.set()

    def _refuse(self, write: _Write, error: StoreError) -> None:
        self._lost += not write.expendable
        write.error = error
        write.done(write.row, error)

    async def run(self) -> None:
        """Commit batches until cancelled."""
        while True:
            await self._wanted.wait()
            self._wanted = trio.Event()
            began = trio.current_time()
            if self._queue and not await self._commit():
                await trio.sleep(_RETRY_SECONDS)
                self._wanted.set()
            elif (gap := len(self.games) * _GAP_SECONDS_PER_GAME) >= _SHORTEST_GAP_SECONDS:
                await trio.sleep_until(began + min(gap, _LONGEST_GAP_SECONDS))

    async def sync(self) -> None:
        """Wait until every write that has returned would outlast a power cut."""
        if (committed := self._committed) > self._synced:
            with explained(self._path):
                await trio.to_thread.run_sync(os.fsync, self._log.fileno())
            self._synced = max(self._synced, committed)

    async def flush(self) -> StoreError | None:
        """Make a last try at what is queued, after `run` has ended. Return what is lost, if any."""
        if self._queue:
            await self._commit()
        self.check_file()
        with self._log, suppress(StoreError):
            await self.sync()
        if lost := self._lost + sum(not write.expendable for write in self._queue):
            cause = self.trouble or f"{self._path} did not take them"
            return StoreError(f"{lost} {'write' if lost == 1 else 'writes'} went unstored: {cause}")
        return StoreError(str(self.trouble)) if isinstance(self.trouble, BadStore) else None

    def check_file(self) -> None:
        """Notice a file that has been deleted, without waiting for the next write to do so."""
        try:
            self._file.check()
        except BadStore as error:
            self.stop_writing(error)

    def stop_writing(self, error: BadStore) -> None:
        """Refuse every write from now on, and tell the host why."""
        if not isinstance(self.trouble, BadStore):
            logger.error("%s. Nothing more is being stored.", error)
            self.trouble = error

    async def _commit(self) -> bool:
        batch = self._queue.copy()
        try:
            await trio.to_thread.run_sync(self._run_batch, batch, limiter=self._limiter)
        except StoreError as error:
            self._give_up(error)
            return False
        if self.trouble is not None and not isinstance(self.trouble, BadStore):
            logger.warning("%s can be written again, and what waited is now stored", self._path)
            self.trouble = None
        del self._queue[: len(batch)]
        self._committed += 1
        for write in batch:
            write.done(write.row, write.error)
        return True

    def _give_up(self, error: StoreError) -> None:
        if isinstance(error, BadStore):
            self.stop_writing(error)
        hopeless = isinstance(self.trouble, BadStore)
        # Only a write that stays queued is tried again, and so can end the trouble.
        if not (hopeless or all(write.impatient for write in self._queue)):
            if self.trouble is None:
                logger.error("%s. Nothing is being stored until that is put right.", error)
            self.trouble = error
        refused = [write for write in self._queue if hopeless or write.impatient]
        self._queue = [write for write in self._queue if not (hopeless or write.impatient)]
        for write in refused:
            self._refuse(write, error)

    def _run_batch(self, batch: list[_Write]) -> None:
        """Commit the batch. A job that fails by its own fault is left out, and the rest rerun."""
        if isinstance(self.trouble, BadStore):
            raise self.trouble
        self._file.check()
        most = _ROWS_AT_ONCE
        with explained(self._path):
            while True:
                group: list[_Write] = []
                try:
                    with transaction(self._db):
                        for group in _groups(batch, most):
                            group[0].add_rows(self._db, [write.row for write in group])
                        group = []
                    return
                except Exception as error:
                    if not group or _is_the_files_fault(error):
                        raise
                    if len(group) > 1:
                        most = 1  # alone, each will show whether it is at fault
                        continue
                    (write,) = group
                    write.error = error
                    if isinstance(error, sqlite3.Error):
                        write.error = StoreError(f"a write was refused: {error}")
                        self._lost += not write.expendable


def _groups(batch: list[_Write], most: int) -> Iterator[list[_Write]]:
    """The writes that have not failed, in order, with rows that can be added at once together."""
    sound = (write for write in batch if write.error is None)
    for _, writes in itertools.groupby(sound, attrgetter("add_rows")):
        while group := list(itertools.islice(writes, most)):
            yield group


def _is_the_files_fault(error: Exception) -> bool:
    """Any other error is a job's own, and must not hold up the jobs beside it."""
    if isinstance(error, sqlite3.Error):
        bad_statement = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        return not (bad_statement or isinstance(error, _OWN_FAULTS))
    return isinstance(error, OSError | msgspec.DecodeError)
