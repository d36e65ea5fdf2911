"""What entries have handed in to a contest, which version each has in play, and their deadlines."""

import sqlite3
import time
from collections.abc import Callable

import attrs

from trio_arena.store import teams
from trio_arena.store.members import (
    ENTRY_COLUMNS,
    BadMember,
    Entry,
    Member,
    all_entries,
    all_members,
)
from trio_arena.store.store import Store

_HOUR = 3600
_IN_PLAY = "id IN (SELECT submission FROM versions_in_play)"
_SELECT = (
    f"SELECT {ENTRY_COLUMNS}, id, contest, submissions.number, version, submitted, size, accepted,"
    f" {_IN_PLAY}, by_staff FROM submissions JOIN entries ON entries.number = entry"
)


@attrs.frozen
class Submission:
    entry: Entry
    id: int
    contest: str
    #: Counts the entry's hand-ins to this contest, from 1.
    number: int
    #: The hash of its files.
    version: str
    submitted: float
    #: Of its archive, in bytes.
    size: int
    #: None until its build and its trial game are over.
    accepted: bool | None = attrs.field(converter=attrs.converters.optional(bool))
    in_play: bool = attrs.field(converter=bool)
    #: Whether staff handed it in for the entry.
    by_staff: bool = attrs.field(default=False, converter=bool)

    @property
    def state(self) -> str:
        return {None: "waiting", True: "accepted", False: "failed"}[self.accepted]


@attrs.frozen
class Usage:
    """What decides whether an entry may hand in."""

    closed: bool
    #: The end of its extension, if it has one.
    until: float | None
    #: When each of the last hour's hand-ins came, oldest first.
    recent: list[float]
    stored_bytes: int


class Submissions:
    """Those of one contest. Each method raises `StoreError`."""

    def __init__(self, store: Store, contest_id: str) -> None:
        self._store, self._contest = store, contest_id

    async def entry_of(self, member: Member) -> Entry:
        """What the member plays as in this contest. Raises `BadMember` if they have gone."""
        return await self._store.read(lambda db: self._entry_of(db, member))

    async def roll(self) -> dict[Entry, list[Member]]:
        """Every entry that anyone plays as in this contest, with its members."""

        def job(db: sqlite3.Connection) -> dict[Entry, list[Member]]:
            # Members are read first, so that one who is added meanwhile is in none of the three.
            members, plays_as = all_members(db), teams.entries_in(db, self._contest)
            entries, roll = all_entries(db), dict[Entry, list[Member]]()
            for member in members:
                if member.number in plays_as:
                    roll.setdefault(entries[plays_as[member.number]], []).append(member)
            return roll

        return await self._store.read(job)

    async def usage(self, owner: Member | Entry) -> Usage:
        return await self._store.read(lambda db: self._usage(db, self._entry_of(db, owner)))

    async def add(
        self,
        sender: Member,
        on_behalf_of: Entry | None,
        files: tuple[str, bytes],
        arrived: float,
        check: Callable[[Usage], None],
    ) -> Submission:
        """Store a hand-in, unless `check` raises. Nothing can change between the two.

        `files` are its hash and its archive.
        """
        version, archive = files

        def job(db: sqlite3.Connection) -> Submission:
            entry = self._entry_of(db, on_behalf_of or sender)
            check(self._usage(db, entry))
            facts = (version, arrived, len(archive), sender.number, on_behalf_of is not None)
            new = db.execute(
                "INSERT INTO submissions SELECT NULL, ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4,"
                " ?5, NULL, '', ?6, ?7 FROM submissions WHERE contest = ?1 AND entry = ?2",
                (self._contest, entry.number, *facts),
            ).lastrowid
            db.execute("INSERT INTO submission_files VALUES (?, ?)", (new, archive))
            return self._select(db, "id = ?", new)[0]

        return await self._store.write_durably(job)

    async def all(self) -> list[Submission]:
        """Oldest first, as are the other lists."""
        return await self._where("1")

    async def of(self, entry: Entry) -> list[Submission]:
        return await self._where("entry = ?", entry.number)

    async def find(self, entry: Entry, number: int) -> Submission | None:
        found = await self._where("entry = ? AND submissions.number = ?", entry.number, number)
        return found[0] if found else None

    async def waiting(self) -> list[Submission]:
        return await self._where("accepted IS NULL")

    async def in_play(self) -> list[Submission]:
        return await self._where(_IN_PLAY)

    async def archive(self, submission: Submission) -> bytes | None:
        """Its files as a zip, or None if its owner has been removed."""
        query = "SELECT archive FROM submission_files WHERE submission = ?"
        rows = await self._store.read(lambda db: db.execute(query, (submission.id,)).fetchall())
        return rows[0][0] if rows else None

    async def log(self, submission: Submission) -> str:
        query = "SELECT log FROM submissions WHERE id = ?"
        rows = await self._store.read(lambda db: db.execute(query, (submission.id,)).fetchall())
        return rows[0][0] if rows else ""

    async def decide(self, submission: Submission, log: str, *, accepted: bool) -> None:
        """Store a version's verdict, unless it has one.

        An accepted version is put in play, unless its owner has chosen another since handing it in.
        """

        def job(db: sqlite3.Connection) -> None:
            update = (
                "UPDATE submissions SET accepted = ?, log = ? WHERE id = ? AND accepted IS NULL"
            )
            if db.execute(update, (accepted, log, submission.id)).rowcount:
                db.execute(
                    "INSERT OR REPLACE INTO versions_in_play SELECT contest, entry, id, id"
                    " FROM submissions AS own WHERE id = ? AND accepted AND NOT EXISTS"
                    " (SELECT 1 FROM versions_in_play AS now WHERE now.contest = own.contest"
                    " AND now.entry = own.entry AND now.newest >= own.id)",
                    (submission.id,),
                )

        await self._store.write(job, expendable=True)

    async def put_in_play(self, submission: Submission, check: Callable[[Usage], None]) -> None:
        """Go back to an accepted version, unless `check` raises."""

        def job(db: sqlite3.Connection) -> None:
            check(self._usage(db, submission.entry))
            db.execute(
                "INSERT OR REPLACE INTO versions_in_play SELECT contest, entry, id,"
                " (SELECT max(id) FROM submissions) FROM submissions WHERE id = ? AND accepted",
                (submission.id,),
            )

        await self._store.write_durably(job)

    async def extend(self, entry: Entry, until: float) -> None:
        insert = "INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)"
        row = (self._contest, entry.number, until)
        await self._store.write_durably(lambda db: db.execute(insert, row).close())

    async def extensions(self) -> dict[int, float]:
        """When each extension ends, by its entry's number."""
        return await self._store.read(self._extensions)

    async def _where(self, condition: str, *given: object) -> list[Submission]:
        return await self._store.read(lambda db: self._select(db, condition, *given))

    def _select(self, db: sqlite3.Connection, condition: str, *given: object) -> list[Submission]:
        query = f"{_SELECT} WHERE contest = ? AND {condition} ORDER BY id"
        rows = db.execute(query, (self._contest, *given))
        return [Submission(Entry(*row[:4]), *row[4:]) for row in rows]

    def _entry_of(self, db: sqlite3.Connection, owner: Member | Entry) -> Entry:
        which = "member" if isinstance(owner, Member) else "entry"
        row = db.execute(
            f"SELECT {ENTRY_COLUMNS} FROM entries WHERE number IN"
            f" (SELECT entry FROM ({teams.PLAYS_AS}) WHERE contest = ? AND {which} = ?)",
            (self._contest, owner.number),
        ).fetchone()
        if row is None:
            raise BadMember(f"{owner.nickname} is in this contest no longer")
        return Entry(*row)

    def _extensions(self, db: sqlite3.Connection) -> dict[int, float]:
        query = "SELECT entry, until FROM extensions WHERE contest = ?"
        return dict(db.execute(query, (self._contest,)))

    def _usage(self, db: sqlite3.Connection, entry: Entry) -> Usage:
        query = "SELECT finished FROM contests WHERE id = ?"
        ((closed,),) = db.execute(query, (self._contest,)).fetchall()
        own = self._select(db, "entry = ?", entry.number)
        recent = [each.submitted for each in own if 0 <= time.time() - each.submitted < _HOUR]
        until = self._extensions(db).get(entry.number)
        return Usage(bool(closed), until, sorted(recent), sum(each.size for each in own))
