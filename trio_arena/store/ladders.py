"""A contest's ladder as it is stored: its results, and its ratings over time.

Both go by each entrant's key, and not by its name. Results outlast the pruning of their games.
"""

import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from trio_arena.engine.game import Result
from trio_arena.store import archive, counted, nicknames, refereed
from trio_arena.store.members import Entry
from trio_arena.store.store import Store
from trio_arena.store.structs import RefereedGame, to_json

_MINUTE, _HOUR, _DAY = 60, 3600, 24 * 3600
#: Points older than the first number of seconds are thinned to one in the second.
_THINNING = ((_HOUR, _HOUR), (2 * _DAY, 6 * _HOUR), (30 * _DAY, _DAY))
_PRUNED_AT_ONCE = 200
_READ_AT_ONCE = 5000


class Rotations(NamedTuple):
    """Rotations of one table that all went the same way."""

    #: Each seat's key and fingerprint in the first game.
    seated: tuple[tuple[str, str], ...]
    games: tuple[Result, ...]
    times: int = 1


class RatingPoint(msgspec.Struct):
    at: float
    version: str
    rating: float
    low: float | None
    high: float | None


class LadderResults:
    """The results of one contest's ladder. Each method raises `StoreError`."""

    def __init__(self, store: Store, contest_id: str, terms: str) -> None:
        """`terms` changes with the game and its limits, and results under others are left out."""
        self._store, self._contest, self._terms = store, contest_id, terms

    async def add(
        self, games: Sequence[RefereedGame], results: Iterable[Rotations], seated: Iterable[Entry]
    ) -> bool:
        """Store one table's games together with their results, so that each counts exactly once.

        `seated` are its entries as they were named when it began. If one of them has been erased
        since, nothing is stored, and this returns False.
        """
        rows = [
            (self._contest, self._terms, to_json(each.seated), to_json(each.games), each.times)
            for each in results
        ]
        entries = list(seated)

        def job(db: sqlite3.Connection) -> bool:
            renamed = _renamed(db, entries)
            if any(name.startswith(nicknames.ERASED) for name in renamed.values()):
                return False
            refereed.add(db, games, self._contest, {})
            counted.tie(db, [(game.record.id, self._terms) for game in games])
            for game in games if renamed else ():
                query = "SELECT number FROM games WHERE id = ?"
                nicknames.rename_in_games(
                    db, db.execute(query, [game.record.id]).fetchone(), renamed
                )
            db.executemany(
                "INSERT INTO ladder_results VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (contest, terms, seated, games)"
                " DO UPDATE SET times = times + excluded.times",
                rows,
            )
            return True

        return await self._store.write(job, expendable=True)

    async def mark_counted(self) -> None:
        """Leave the games that were played under other terms out of the lists."""
        mark = partial(counted.mark, league=self._contest, counts=self._terms.__eq__)
        await self._store.write(mark, expendable=True)

    async def all(self) -> AsyncIterator[list[Rotations]]:
        """Every result, in pieces, so that a term's worth keeps no other reader waiting."""
        decode, last = msgspec.json.Decoder(Rotations).decode, ("", "")

        def job(db: sqlite3.Connection) -> tuple[list[Rotations], tuple[str, str]]:
            rows = db.execute(
                "SELECT seated, games, times FROM ladder_results WHERE contest = ? AND terms = ?"
                " AND (seated, games) > (?, ?) ORDER BY seated, games LIMIT ?",
                (self._contest, self._terms, *last, _READ_AT_ONCE),
            ).fetchall()
            found = [decode(f"[{seated},{games},{times}]") for seated, games, times in rows]
            return found, rows[-1][:2] if rows else last

        while True:
            piece, last = await self._store.read(job)
            if not piece:
                return
            yield piece

    async def publish(
        self, report: str, title: str, points: Mapping[str, RatingPoint], named: Sequence[Entry]
    ) -> bool:
        """Store the latest table, as JSON, and some entrants' new points. Their old ones thin out.

        It returns False, and stores nothing, if any of the entries `named` has another name by now.
        """

        def job(db: sqlite3.Connection) -> bool:
            if _renamed(db, named):
                return False
            db.execute(
                "UPDATE contests SET title = ?, report = ?, updated = ? WHERE id = ?",
                (title, report, time.time(), self._contest),
            )
            db.executemany(
                "INSERT OR REPLACE INTO ladder_ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (self._contest, key, p.at // _MINUTE, p.version, p.at, p.rating, p.low, p.high)
                    for key, p in points.items()
                ],
            )
            db.executemany(
                "DELETE FROM ladder_ratings WHERE contest = ?1 AND name = ?2 AND at < ?3"
                " AND rowid NOT IN (SELECT max(rowid) FROM ladder_ratings WHERE contest = ?1"
                " AND name = ?2 AND at < ?3 GROUP BY version, CAST(at / ?4 AS INTEGER))",
                [
                    (self._contest, key, point.at - age, gap)
                    for key, point in points.items()
                    for age, gap in _THINNING
                ],
            )
            return True

        return await self._store.write(job, expendable=True)

    async def ratings(self, key: str) -> list[RatingPoint]:
        """The points of one entrant, oldest first."""
        query = (
            "SELECT at, version, rating, low, high FROM ladder_ratings"
            " WHERE contest = ? AND name = ? ORDER BY rowid"
        )
        rows = await self._store.read(lambda db: db.execute(query, (self._contest, key)).fetchall())
        return [RatingPoint(*row) for row in rows]

    async def prune(self, kept_games: int, kept_logs: int) -> None:
        """Delete all but the newest games and logs, in short writes."""
        older = "SELECT number FROM games WHERE league = ? ORDER BY number DESC LIMIT ? OFFSET ?"

        def delete_games(db: sqlite3.Connection) -> int:
            rows = db.execute(older, (self._contest, _PRUNED_AT_ONCE, kept_games)).fetchall()
            return archive.delete(db, [number for (number,) in rows])

        def delete_logs(db: sqlite3.Connection) -> int:
            return db.execute(
                "DELETE FROM game_logs WHERE rowid IN"
                f" (SELECT rowid FROM game_logs WHERE number IN ({older}) LIMIT ?)",
                (self._contest, -1, kept_logs, _PRUNED_AT_ONCE),
            ).rowcount

        for step in (delete_games, delete_logs):
            while await self._store.write(step, expendable=True):
                pass


def _renamed(db: sqlite3.Connection, entries: Iterable[Entry]) -> dict[str, str]:
    """The present nickname for each of theirs that is out of date."""
    query = "SELECT nickname FROM entries WHERE number = ?"
    now = {each.nickname: db.execute(query, (each.number,)).fetchone()[0] for each in entries}
    return {old: new for old, new in now.items() if old != new}
