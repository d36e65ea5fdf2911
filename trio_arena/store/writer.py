"""Writes, batched into one transaction at a time in a thread, so the event loop never waits."""

import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import attrs
import trio

from trio_arena.store.database import BadStore, StoreError, explained, transaction

logger = logging.getLogger(__name__)

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]

_MOST_QUEUED = 20_000
_LOCK_WAIT_MS = 500
_RETRY_SECONDS = 0.25

# A job raises these by a fault of its own, which must not hold up the jobs beside it.
_OWN_FAULTS = (sqlite3.IntegrityError, sqlite3.ProgrammingError, sqlite3.DataError)


@attrs.define(eq=False)
class _Write:
    job: Job[Any]
    done: trio.Event = attrs.Factory(trio.Event)
    value: Any = None
    error: Exception | None = None
    #: Whether to give up when the file cannot be written, instead of staying queued.
    impatient: bool = False


class Writer:
    """While one batch is being committed the next one gathers, so batches grow with the load."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MS}")
        self._db = db
        self._path = path
        self._queue: list[_Write] = []
        self._wanted = trio.Event()
        self._limiter = trio.CapacityLimiter(1)
        #: Why the last batch failed, while writes are failing.
        self.trouble: StoreError | None = None

    async def write(self, job: Job[T], *, impatient: bool = False) -> T:
        """Run `job` in a transaction, and return its value once that is committed.

        While the disk is full or the file is locked, jobs wait their turn and are run again, even
        if their caller is cancelled. An `impatient` one raises `StoreError` instead.
        """
        if len(self._queue) >= _MOST_QUEUED or isinstance(self.trouble, BadStore):
            raise self.trouble or StoreError(f"too many writes are waiting for {self._path}")
        write = _Write(job, impatient=impatient)
        self._queue.append(write)
        self._wanted.set()
        await write.done.wait()
        if write.error is not None:
            raise write.error
        value: T = write.value
        return value

    async def run(self) -> None:
        """Commit batches until cancelled."""
        while True:
            await self._wanted.wait()
            self._wanted = trio.Event()
            if self._queue and not await self._commit():
                await trio.sleep(_RETRY_SECONDS)
                self._wanted.set()

    async def flush(self) -> None:
        """Make a last try at what is queued, after `run` has ended, and own up to what is lost."""
        if self._queue and not await self._commit():
            logger.error(
                "%d of the latest writes went unstored: %s", len(self._queue), self.trouble
            )

    async def _commit(self) -> bool:
        batch = self._queue.copy()
        try:
            await trio.to_thread.run_sync(self._run_batch, batch, limiter=self._limiter)
        except StoreError as error:
            self._give_up(error)
            return False
        if self.trouble is not None:
            logger.warning("%s can be written again, and what waited is now stored", self._path)
            self.trouble = None
        del self._queue[: len(batch)]
        for write in batch:
            write.done.set()
        return True

    def _give_up(self, error: StoreError) -> None:
        hopeless = isinstance(error, BadStore)
        if self.trouble is None and not all(write.impatient for write in self._queue):
            logger.error("%s. Nothing is being stored until that is put right.", error)
        self.trouble = error
        for write in self._queue:
            if hopeless or write.impatient:
                write.error = error
                write.done.set()
        self._queue = [write for write in self._queue if not write.done.is_set()]

    def _run_batch(self, batch: list[_Write]) -> None:
        """Commit the batch. A job that fails by its own fault is left out, and the rest rerun."""
        with explained(self._path):
            while True:
                write = None
                try:
                    with transaction(self._db):
                        for write in batch:
                            if write.error is None:
                                write.value = write.job(self._db)
                        write = None
                    return
                except Exception as error:
                    file_fault = isinstance(error, sqlite3.Error | OSError)
                    if write is None or (file_fault and not isinstance(error, _OWN_FAULTS)):
                        raise
                    write.error = (
                        StoreError(f"a write was refused: {error}") if file_fault else error
                    )
