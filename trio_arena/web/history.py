"""Where finished games are read from: the store, or with none, a short memory of the latest."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Protocol

import trio

from trio_arena.console.hosting import Venue
from trio_arena.hall import events
from trio_arena.hall.room import Room
from trio_arena.net.limits import MIB
from trio_arena.store import archive
from trio_arena.store.database import connect_in_memory
from trio_arena.store.writer import Job, T

GAMES_KEPT = 200
_BYTES_KEPT = 32 * MIB
_BYTES_USED = (
    "SELECT (page_count - freelist_count) * page_size"
    " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class History(Protocol):
    async def read(self, job: Job[T]) -> T:
        """Run one of the store's queries. Raises `StoreError`."""


class _Recent:
    """The store's own tables in memory, so that the same queries serve both."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    async def read(self, job: Job[T]) -> T:
        await trio.lowlevel.checkpoint()
        return job(self._db)

    def watch(self, room: Room, event: events.Event) -> None:
        if isinstance(event, events.Ended) and (record := room.record()).started is not None:
            archive.add(self._db, record)
            archive.delete_oldest(self._db, keep=GAMES_KEPT, before=None, most=1)
            while self._db.execute(_BYTES_USED).fetchone()[0] > _BYTES_KEPT:
                archive.delete_oldest(self._db, keep=0, before=None, most=1)


@contextmanager
def open_history(venue: Venue) -> Iterator[History]:
    if venue.store is not None:
        yield venue.store
        return
    with closing(connect_in_memory()) as db:
        recent = _Recent(db)
        venue.hall.watchers.append(recent.watch)
        try:
            yield recent
        finally:
            if recent.watch in venue.hall.watchers:  # the hall removes a watcher that fails
                venue.hall.watchers.remove(recent.watch)
