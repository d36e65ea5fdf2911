"""Where each contest stands: begun, closed or opened again, and what its finals are."""

import sqlite3
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import msgspec

from trio_arena.ranking.report import Report
from trio_arena.store import archive, contests, teams
from trio_arena.store.contests import FINALS, LADDER, StoredContest
from trio_arena.store.store import Store
from trio_arena.store.structs import ContestSetup, FinalsSetup


async def stored_contests(store: Store) -> dict[str, StoredContest]:
    """Every contest of the data folder, by its name."""
    return {each.key: each for each in await store.read(lambda db: contests.find(db, LADDER))}


async def begin_contest(store: Store, new_id: str, name: str, title: str) -> None:
    """Add a contest, unless another process has just added one of that name."""

    def job(db: sqlite3.Connection) -> None:
        if not contests.find(db, LADDER, key=name):
            about = {"kind": LADDER, "key": name, "title": title}
            contests.create(db, store.claims, new_id, setup=ContestSetup(), report=None, **about)

    await store.write_durably(job)


class Void(NamedTuple):
    """Results that are to count no more: their keys, and a test for their games."""

    results: Collection[str]
    has_game: Callable[[archive.StoredGame], bool]


class LeagueHead(NamedTuple):
    """A stored league without its report, which may be large."""

    id: str
    #: For a stage of the finals, whether it is published.
    finished: bool
    updated: float


class StoredStage(NamedTuple):
    """A published stage of the finals."""

    setup: FinalsSetup
    report: Report


def draft_key(stage_key: str) -> str:
    """Where a replay keeps its games until they take the place of published ones."""
    return f"{stage_key}-draft"


class ContestState:
    """The state of one contest. Each method raises `StoreError`."""

    def __init__(self, store: Store, contest_id: str) -> None:
        self._store, self._id = store, contest_id
        #: The keys of the finals' two stages. Whoever plays either holds a claim on the first.
        self.finals_key = FINALS + contest_id
        self.marks_key = f"{self.finals_key}-marks"
        #: By a league's id: its `updated` when it was last read, its setup and its report.
        self._tables: dict[str, tuple[float, Any, Report | None]] = {}

    async def is_closed(self) -> bool:
        return (await self.ladder()).finished

    async def ladder(self) -> LeagueHead:
        return (await self._heads("id = ?", self._id))[0]

    async def stage(self, key: str) -> LeagueHead | None:
        """A stage of the finals, once it has begun."""
        found = await self._heads("kind = 'league' AND key = ?", key)
        return found[0] if found else None

    async def published(self, key: str, *, whole: bool = False) -> StoredStage | None:
        """A stage, once it is published. Unless it is asked for `whole`, it has no cross table."""
        if (head := await self.stage(key)) is None or not head.finished:
            return None
        _, setup, report = await (self._load(head.id, "report") if whole else self._brief(head))
        assert report is not None
        return StoredStage(setup, report)

    async def table(self, head: LeagueHead) -> Report | None:
        """The last stored report of the ladder or of a stage, without its cross table."""
        return (await self._brief(head))[2]

    async def league_ids(self) -> list[str]:
        """Those of the ladder and of all finals that it has had."""
        heads = await self._heads("id = ?1 OR kind = 'league' AND instr(key, ?1)", self._id)
        return [each.id for each in heads]

    async def note_setup(self, setup: ContestSetup) -> None:
        await self._store.write_durably(lambda db: contests.change_setup(db, self._id, setup))

    async def close(self) -> None:
        await self._store.write_durably(lambda db: teams.close(db, self._id))

    async def reopen(self) -> None:
        """Take hand-ins again. Any finals stay stored, as leagues that are marked as withdrawn."""

        def job(db: sqlite3.Connection) -> None:
            teams.reopen(db, self._id)
            db.execute(
                "UPDATE contests SET key = 'withdrawn-' || key, title = title || ' (withdrawn)'"
                " WHERE kind = 'league' AND key GLOB ?",
                (f"{self.finals_key}*",),
            )

        await self._store.write_durably(job)

    async def _brief(self, head: LeagueHead) -> tuple[float, Any, Report | None]:
        """Every open page asks again and again, so it is read anew only when it has changed."""
        if self._tables.get(head.id, (None,))[0] != head.updated:
            brief = "json_replace(report, '$.cross_table', json('[]'))"
            self._tables[head.id] = await self._load(head.id, brief)
        return self._tables[head.id]

    async def _load(self, league_id: str, report: str) -> tuple[float, Any, Report | None]:
        def job(db: sqlite3.Connection) -> tuple[float, Any, Report | None]:
            query = f"SELECT updated, setup, {report} FROM contests WHERE id = ?"
            updated, setup, table = db.execute(query, (league_id,)).fetchone()
            kind = ContestSetup if league_id == self._id else FinalsSetup
            decode = msgspec.json.decode
            return updated, decode(setup, type=kind), decode(table, type=Report | None)

        return await self._store.read(job)

    async def _heads(self, condition: str, given: str) -> list[LeagueHead]:
        query = f"SELECT id, finished, updated FROM contests WHERE {condition} ORDER BY number DESC"
        rows = await self._store.read(lambda db: db.execute(query, (given,)).fetchall())
        return [LeagueHead(league, bool(finished), updated) for league, finished, updated in rows]

    async def settle(
        self,
        league_id: str,
        setup: FinalsSetup,
        void: Void,
        published: tuple[object, str] | None = None,
        draft_id: str | None = None,
    ) -> None:
        """Change a stage of the finals, or the draft of a replay, in one write.

        Args:
            league_id: Which of those to change.
            setup: Its new setup.
            void: What to delete from it.
            published: The final report and its title, if it is to be published.
            draft_id: A draft whose results and games it takes over.
        """

        def job(db: sqlite3.Connection) -> None:
            contests.change_setup(db, league_id, setup)
            delete = "DELETE FROM contest_results WHERE contest_id = ? AND key = ?"
            db.executemany(delete, [(league_id, key) for key in void.results])
            games = archive.latest(db, limit=-1, league=league_id) if void.results else []
            archive.delete(db, [game.number for game in games if void.has_game(game)])
            if draft_id is not None:
                both = (league_id, draft_id)
                db.execute("UPDATE contest_results SET contest_id = ? WHERE contest_id = ?", both)
                db.execute("UPDATE games SET league = ? WHERE league = ?", both)
                db.execute("DELETE FROM contests WHERE id = ?", (draft_id,))
            if published is not None:
                contests.publish(db, league_id, published[0], title=published[1], finished=True)

        await self._store.write_durably(job)
