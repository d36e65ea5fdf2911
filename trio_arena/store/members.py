"""Members, and the entries that they play as. Of a token, a link or a session, only a hash is kept.

An entry is what hands in and plays. Each member has one of their own, which has the member's number
and holds their nickname. A team is one more entry, which its members play as instead.
"""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from trio_arena.store.database import explained
from trio_arena.store.store import Store
from trio_arena.text import name_key

_SESSIONS_KEPT = 20
_MEMBERS = (
    "SELECT members.number, name, own.nickname, id, email, staff, coalesce(teams.team, ''),"
    " listed_team, added FROM members JOIN entries AS own USING (number)"
    " LEFT JOIN entries AS teams ON teams.number = members.team"
)
#: The fields of an `Entry`, in a query that has the table `entries`.
ENTRY_COLUMNS = (
    "entries.number, entries.nickname, coalesce(entries.team, ''),"
    " EXISTS (SELECT 1 FROM members WHERE members.number = entries.number AND staff)"
)


class BadMember(Exception):
    """A member cannot be added, found or changed. The message is one line for the user."""


@attrs.frozen
class Entry:
    """One member alone, or a team."""

    #: Never used again, so that a newcomer inherits nothing from someone who was removed.
    number: int
    #: All that the public knows it by.
    nickname: str
    #: The host's name for a team. It is empty for one member alone.
    team: str = ""
    staff: bool = attrs.field(default=False, converter=bool)

    @property
    def key(self) -> str:
        """What a contest stores its results under."""
        return f"entry {self.number}"


@attrs.frozen
class Member:
    """A person. Only the nickname may be shown to others than staff. What is unknown is empty."""

    number: int
    name: str = attrs.field(eq=False)
    nickname: str = attrs.field(eq=False)
    id: str = attrs.field(eq=False)
    email: str = attrs.field(eq=False)
    staff: bool = attrs.field(eq=False, converter=bool)
    #: Their team in the contests that are open.
    team: str = attrs.field(eq=False)
    #: The team that a class list last gave them, which the host may have overruled since.
    listed_team: str = attrs.field(eq=False)
    added: float = attrs.field(eq=False)


class Credentials(NamedTuple):
    """A member's token and the secret of their personal link, or the hashes of both."""

    token: str
    link: str | None = None


def all_members(db: sqlite3.Connection) -> list[Member]:
    return [Member(*row) for row in db.execute(f"{_MEMBERS} ORDER BY members.number")]


def all_entries(db: sqlite3.Connection) -> dict[int, Entry]:
    """By number, also those that nobody plays as any more."""
    return {row[0]: Entry(*row) for row in db.execute(f"SELECT {ENTRY_COLUMNS} FROM entries")}


def add_entry(db: sqlite3.Connection, nickname: str, team: str | None = None) -> int:
    insert = "INSERT INTO entries (nickname, team, named) VALUES (?, ?, ?)"
    return db.execute(insert, (nickname, team, time.time())).lastrowid or 0


def add_member(
    db: sqlite3.Connection, name: str, nickname: str, hashes: Credentials, *, staff: bool = False
) -> int:
    """Return the new member's number. The nickname must be free."""
    db.execute(
        "INSERT INTO members (number, name, token_hash, link_hash, staff, added)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (number := add_entry(db, nickname), name, *hashes, staff, time.time()),
    )
    _note_issued(db, number, hashes)
    return number


def issued_tokens(db: sqlite3.Connection) -> dict[str, int]:
    """The member's number for the hash of each token that the host was ever given."""
    return dict(db.execute("SELECT hash, member FROM issued_tokens"))


def _note_issued(db: sqlite3.Connection, number: int, hashes: Credentials) -> None:
    if hashes.link is not None:  # a token with no link is one that its member drew
        db.execute("REPLACE INTO issued_tokens VALUES (?, ?)", (hashes.token, number))


def change_member(db: sqlite3.Connection, number: int, **facts: object) -> None:
    """Set any of `name`, `id`, `email`, `staff` and `listed_team`."""
    for column, value in facts.items():
        db.execute(f"UPDATE members SET {column} = ? WHERE number = ?", (value, number))


class Members:
    """The members of a data folder. Each method raises `StoreError`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def all(self) -> list[Member]:
        return await self._store.read(all_members)

    async def entries(self) -> dict[int, Entry]:
        return await self._store.read(all_entries)

    async def reset(self, hashes: Mapping[Member, Credentials], keep: str = "") -> None:
        """Replace their tokens and links, and end all their sessions but the one to `keep`."""

        def job(db: sqlite3.Connection) -> None:
            for member, each in hashes.items():
                update = "UPDATE members SET token_hash = ?, link_hash = ? WHERE number = ?"
                db.execute(update, (*each, member.number))
                _note_issued(db, member.number, each)
                delete = "DELETE FROM sessions WHERE member = ? AND hash != ?"
                db.execute(delete, (member.number, keep))

        await self._store.write_durably(job)

    async def begin_session(self, secret_hash: str, session_hash: str, *, by_link: bool) -> bool:
        """Sign a browser in by a token, or by a link, which that uses up. False if it is wrong."""
        column = "link_hash" if by_link else "token_hash"

        def job(db: sqlite3.Connection) -> bool:
            query = f"SELECT number FROM members WHERE {column} = ?"
            if (found := db.execute(query, (secret_hash,)).fetchone()) is None:
                return False
            if by_link:
                db.execute("UPDATE members SET link_hash = NULL WHERE number = ?", found)
            db.execute("INSERT INTO sessions VALUES (?, ?)", (session_hash, *found))
            db.execute(
                "DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions WHERE member = ?"
                " ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (*found, _SESSIONS_KEPT),
            )
            return True

        return await self._store.write_durably(job)

    async def end_session(self, session_hash: str) -> None:
        """An unused link ends too, since the browser's history may hold it."""

        def job(db: sqlite3.Connection) -> None:
            db.execute(
                "UPDATE members SET link_hash = NULL"
                " WHERE number IN (SELECT member FROM sessions WHERE hash = ?)",
                (session_hash,),
            )
            db.execute("DELETE FROM sessions WHERE hash = ?", (session_hash,))

        await self._store.write_durably(job)


class MemberLookup:
    """Who is a member at this very moment, whichever process last changed that.

    Unlike every other read, these run on the event loop, so that admitting a name stays one step.
    Each takes microseconds, and none waits for a lock.
    """

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self._stamp: Sequence[Any] = ()
        self._by_key: dict[str, Member | Entry] = {}

    def owner_of(self, name: str) -> Member | Entry | None:
        """The member or the team whose nickname is `name`, or looks like it."""
        with suppress(sqlite3.Error):  # games go on when the file fails, by the names last known
            stamp = self._db.execute("SELECT count(*), total(renames) FROM entries").fetchall()
            if stamp != self._stamp:
                owners: list[Member | Entry] = [*all_entries(self._db).values()]
                owners += all_members(self._db)
                self._by_key = {name_key(each.nickname): each for each in owners}
                self._stamp = stamp
        return self._by_key.get(name_key(name)) if self._by_key else None

    def with_token(self, token_hash: str) -> Member | None:
        """Raises `StoreError`, as do the next two."""
        return self._one("token_hash = ?", token_hash)

    def with_link(self, link_hash: str) -> Member | None:
        return self._one("link_hash = ?", link_hash)

    def with_session(self, session_hash: str) -> Member | None:
        whose = "members.number = (SELECT member FROM sessions WHERE hash = ?)"
        return self._one(whose, session_hash)

    def _one(self, condition: str, given: str) -> Member | None:
        with explained(self._path):
            rows = self._db.execute(f"{_MEMBERS} WHERE {condition}", (given,)).fetchall()
        return Member(*rows[0]) if rows else None


@contextmanager
def open_member_lookup(store: Store) -> Iterator[MemberLookup]:
    with explained(store.path):
        db = sqlite3.connect(f"{store.path.resolve().as_uri()}?mode=ro", timeout=0, uri=True)
    with closing(db):
        lookup = MemberLookup(db, store.path)
        lookup.owner_of("")  # opens its files now, while there are descriptors to spare
        yield lookup
