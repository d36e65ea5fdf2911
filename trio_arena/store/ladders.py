"""A hosted contest's ladder: its row among the contests, its results, and its ratings over time.

The row is `finished` once the contest is closed. Results outlast the pruning of their games.
"""

import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from trio_arena.store import archive, contests, refereed
from trio_arena.store.store import Store
from trio_arena.store.structs import LeagueGame, RefereedGame, to_json

KIND = "ladder"

_MINUTE, _HOUR, _DAY = 60, 3600, 24 * 3600
#: Points older than the first number of seconds are thinned to one in the second.
_THINNING = ((_HOUR, _HOUR), (2 * _DAY, 6 * _HOUR), (30 * _DAY, _DAY))
_PRUNED_AT_ONCE = 200


class Rotations(NamedTuple):
    """Rotations of one table that all went the same way."""

    #: Each seat's name and fingerprint in the first game.
    seated: tuple[tuple[str, str], ...]
    games: tuple[LeagueGame, ...]
    times: int = 1


class RatingPoint(msgspec.Struct):
    at: float
    version: str
    rating: float
    low: float | None
    high: float | None


async def find_ladder(store: Store, key: str, title: str, new_id: str | None) -> str | None:
    """The id of the ladder whose file is at `key`. With a `new_id`, one is begun if need be.

    A file that has moved keeps its ladder: the one of its title, whose own file is gone.
    """

    def job(db: sqlite3.Connection) -> str | None:
        ladders = contests.find(db, KIND)
        found = [each for each in ladders if each.key == key]
        found += [each for each in ladders if each.title == title and not os.path.exists(each.key)]
        if found:
            db.execute("UPDATE contests SET key = ? WHERE id = ?", (key, found[0].id))
            return found[0].id
        if new_id is not None:
            contests.create(db, store.claims, new_id, kind=KIND, key=key, title=title, setup=None)
        return new_id

    return await store.write(job, impatient=True)


async def unclosed_ladders(store: Store) -> list[contests.Contest]:
    """Those that have not been closed."""
    return await store.read(lambda db: contests.find(db, KIND, unfinished=True))


class LadderResults:
    """Those of one contest. Each method raises `StoreError`."""

    def __init__(self, store: Store, contest_id: str, terms: str) -> None:
        """`terms` changes with the game and its limits, and results under others are left out."""
        self._store, self._contest, self._terms = store, contest_id, terms

    async def is_closed(self) -> bool:
        query = "SELECT 1 FROM contests WHERE id = ? AND finished"
        return bool(
            await self._store.read(lambda db: db.execute(query, [self._contest]).fetchall())
        )

    async def close(self) -> None:
        update = "UPDATE contests SET finished = 1 WHERE id = ?"
        await self._store.write(
            lambda db: db.execute(update, (self._contest,)).close(), impatient=True
        )

    async def league(self, key: str) -> contests.Contest | None:
        """The latest league of `key`, such as the finals."""
        found = await self._store.read(lambda db: contests.find(db, "league", key=key))
        return found[0] if found else None

    async def add(self, games: Sequence[RefereedGame], results: Iterable[Rotations]) -> None:
        """Store games together with their results, so that each counts exactly once."""
        rows = [
            (self._contest, self._terms, to_json(each.seated), to_json(each.games), each.times)
            for each in results
        ]

        def job(db: sqlite3.Connection) -> None:
            refereed.add(db, games, self._contest, {})
            db.executemany(
                "INSERT INTO ladder_results VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (contest, terms, seated, games)"
                " DO UPDATE SET times = times + excluded.times",
                rows,
            )

        await self._store.write(job, expendable=True)

    async def among(self, entrants: Iterable[tuple[str, str]]) -> list[Rotations]:
        """The results of tables at which only these names and fingerprints sat."""
        return await self._load(
            "NOT EXISTS (SELECT 1 FROM json_each(seated)"
            " WHERE value NOT IN (SELECT value FROM json_each(?)))",
            to_json(list(entrants)),
        )

    async def of(self, name: str, fingerprint: str) -> list[Rotations]:
        """The results of one version, against every version that it has met."""
        return await self._load("instr(seated, ?)", to_json((name, fingerprint)))

    async def publish(self, report: object, title: str, points: dict[str, RatingPoint]) -> None:
        """Store the latest table, and a point of each rating that has moved."""

        def job(db: sqlite3.Connection) -> None:
            db.execute(
                "UPDATE contests SET title = ?, report = ?, updated = ? WHERE id = ?",
                (title, to_json(report), time.time(), self._contest),
            )
            db.executemany(
                "INSERT OR REPLACE INTO ladder_ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (self._contest, name, p.at // _MINUTE, p.version, p.at, p.rating, p.low, p.high)
                    for name, p in points.items()
                ],
            )

        await self._store.write(job, expendable=True)

    async def ratings(self, name: str | None = None) -> dict[str, list[RatingPoint]]:
        """The points of one name or of all, oldest first."""

        def job(db: sqlite3.Connection) -> dict[str, list[RatingPoint]]:
            points = defaultdict(list)
            for whose, *point in db.execute(
                "SELECT name, at, version, rating, low, high FROM ladder_ratings"
                " WHERE contest = ?1 AND (?2 IS NULL OR name = ?2) ORDER BY at",
                (self._contest, name),
            ):
                points[whose].append(RatingPoint(*point))
            return dict(points)

        return await self._store.read(job)

    async def prune(self, kept_games: int, kept_logs: int) -> None:
        """Delete all but the newest games and logs, in short writes, and thin the old ratings."""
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

        def thin(db: sqlite3.Connection) -> int:
            for age, gap in _THINNING:
                db.execute(
                    "DELETE FROM ladder_ratings WHERE contest = ?1 AND at < ?2 AND rowid NOT IN"
                    " (SELECT max(rowid) FROM ladder_ratings WHERE contest = ?1 AND at < ?2"
                    " GROUP BY name, version, CAST(at / ?3 AS INTEGER))",
                    (self._contest, time.time() - age, gap),
                )
            return 0

        for step in (delete_games, delete_logs, thin):
            while await self._store.write(step, expendable=True):
                pass

    async def _load(self, condition: str, given: str) -> list[Rotations]:
        def job(db: sqlite3.Connection) -> list[Rotations]:
            rows = db.execute(
                "SELECT seated, games, times FROM ladder_results"
                f" WHERE contest = ? AND terms = ? AND {condition}",
                (self._contest, self._terms, given),
            )
            decode = msgspec.json.Decoder(Rotations).decode
            return [decode(f"[{seated},{games},{times}]") for seated, games, times in rows]

        return await self._store.read(job)
