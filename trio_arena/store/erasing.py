"""Erasing members: their rows, and then the traces that deleted rows leave in the file."""

import sqlite3
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

from trio_arena.store import nicknames
from trio_arena.store.database import StoreError, connect, explained
from trio_arena.store.members import Entry, Member, all_entries

_PATIENCE_SECONDS = 30
_PAUSE_SECONDS = 0.05


def left_empty(db: sqlite3.Connection, members: Collection[Member]) -> list[Entry]:
    """The entries that go with these members: their own, and each team that has nobody else."""
    leaving = {each.number for each in members}
    rows = db.execute(
        "SELECT number, team FROM members UNION SELECT member, team FROM closed_teams"
    )
    kept = {team for member, team in rows if member not in leaving}
    return [
        entry
        for number, entry in all_entries(db).items()
        if number in leaving or (entry.team and number not in kept)
    ]


def versions_of(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[str]:
    """The hash of each version that these entries have handed in to any contest."""
    query = "SELECT version FROM submissions WHERE entry = ?"
    return [version for each in entries for (version,) in db.execute(query, (each.number,))]


def erase(db: sqlite3.Connection, members: Collection[Member]) -> set[str]:
    """Delete the members, and return the hashes of the versions that nobody has any more.

    Their games and results stay, under a name that says nothing.
    """
    entries = left_empty(db, members)
    versions = set(versions_of(db, entries))
    for entry in entries:
        delete = "DELETE FROM game_logs WHERE number = ? AND seat = ?"
        db.executemany(delete, nicknames.seats_of(db, entry))
        nicknames.rename(db, entry, nicknames.erased_name(entry.number))
        db.execute("UPDATE entries SET team = NULL WHERE number = ?", (entry.number,))
        db.execute("DELETE FROM submissions WHERE entry = ?", (entry.number,))
        db.execute("DELETE FROM extensions WHERE entry = ?", (entry.number,))
        db.execute("DELETE FROM ladder_ratings WHERE name = ?", (entry.key,))
    db.executemany("DELETE FROM members WHERE number = ?", [(each.number,) for each in members])
    return versions - stored_versions(db)


def stored_versions(db: sqlite3.Connection) -> set[str]:
    return {version for (version,) in db.execute("SELECT DISTINCT version FROM submissions")}


def scrub(path: Path) -> None:
    """Write the file anew and empty its log, so that no deleted row is left in either. It blocks.

    Overwriting only the newest deletions would miss the copies that earlier changes left behind.
    Raises `StoreError`.
    """
    with explained(path), closing(connect(path)) as db:
        db.share(path, _PATIENCE_SECONDS)
        with db.turn():
            db.execute("VACUUM")
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < give_up_at:
            with db.turn():
                if not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return
            time.sleep(_PAUSE_SECONDS)
    raise StoreError(f"cannot empty the log of {path}: another program keeps it busy")
