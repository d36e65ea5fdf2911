"""Which entry each member plays as, and what becomes of hand-ins when that changes.

An open contest follows the members' present teams. A closed one keeps those that it had when it
closed, so that the teams of a later exercise change no mark of an earlier one.

Versions stay with their entry. Only when nobody is left in it do they follow those who handed them
in, so that no hand-in is ever out of everyone's reach.
"""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from trio_arena.store.contests import LADDER

#: Each contest and member, with the entry that the member plays as there.
PLAYS_AS = (
    "SELECT contests.id AS contest, members.number AS member, coalesce(CASE WHEN finished THEN"
    " (SELECT team FROM closed_teams WHERE contest = contests.id AND member = members.number)"
    " ELSE members.team END, members.number) AS entry"
    f" FROM contests, members WHERE kind = '{LADDER}'"
)


def entries_in(db: sqlite3.Connection, contest_id: str) -> dict[int, int]:
    """Each member's entry, both by number."""
    return dict(
        db.execute(f"SELECT member, entry FROM ({PLAYS_AS}) WHERE contest = ?", [contest_id])
    )


def with_hand_ins(db: sqlite3.Connection, closed: Collection[str] = ()) -> set[int]:
    """The members whose entry has a version in an open contest, or in one of those `closed`."""
    rows = db.execute(
        f"SELECT DISTINCT plays.member, contest, finished FROM ({PLAYS_AS}) AS plays"
        " JOIN submissions USING (contest, entry) JOIN contests ON contests.id = contest"
    )
    return {member for member, contest, finished in rows if contest in closed or not finished}


def set_teams(
    db: sqlite3.Connection, teams: Mapping[int, int | None], closed: Collection[str] = ()
) -> None:
    """Put each member into a team's entry, or with None alone, also in the contests `closed`."""
    query = "SELECT id FROM contests WHERE kind = ?"
    with _versions_following(db, [each for (each,) in db.execute(query, (LADDER,))]):
        for member, team in teams.items():
            db.execute("UPDATE members SET team = ? WHERE number = ?", (team, member))
            rows = [(contest_id, member, team) for contest_id in closed]
            db.executemany("INSERT OR REPLACE INTO closed_teams VALUES (?, ?, ?)", rows)


def close(db: sqlite3.Connection, contest_id: str) -> None:
    """Mark a contest as closed, with the teams that it has now."""
    update = "UPDATE contests SET finished = 1 WHERE id = ? AND NOT finished"
    if db.execute(update, (contest_id,)).rowcount:
        insert = "INSERT OR REPLACE INTO closed_teams SELECT ?, number, team FROM members"
        db.execute(insert, (contest_id,))


def reopen(db: sqlite3.Connection, contest_id: str) -> None:
    """Mark a contest as open. It follows the members' present teams again."""
    with _versions_following(db, [contest_id]):
        db.execute("UPDATE contests SET finished = 0 WHERE id = ?", (contest_id,))
        db.execute("DELETE FROM closed_teams WHERE contest = ?", (contest_id,))


@contextmanager
def _versions_following(db: sqlite3.Connection, contest_ids: Collection[str]) -> Iterator[None]:
    """After the block, pass on the versions of each entry that it has left with no member."""
    before = {each: entries_in(db, each) for each in contest_ids}
    yield
    for contest_id, old in before.items():
        new = entries_in(db, contest_id)
        for deserted in {*old.values()} - {*new.values()}:
            heirs = {member: new[member] for member, entry in old.items() if entry == deserted}
            _pass_on(db, contest_id, deserted, heirs)


def _pass_on(
    db: sqlite3.Connection, contest_id: str, deserted: int, heirs: Mapping[int, int]
) -> None:
    """Move the versions and the extension of an entry that has lost its last members.

    `heirs` has each of those members' new entry, and a version goes to that of whoever handed it
    in. A new entry that already has a version in play keeps it in play.
    """
    where, place = "WHERE contest = ? AND entry = ?", (contest_id, deserted)
    in_play = db.execute(f"SELECT submission FROM versions_in_play {where}", place).fetchone()
    db.execute(f"DELETE FROM versions_in_play {where}", place)
    versions = db.execute(f"SELECT id, member FROM submissions {where} ORDER BY id", place)
    for version, member in versions.fetchall():
        db.execute(
            "UPDATE submissions SET entry = ?2, number = (SELECT coalesce(max(number), 0) + 1"
            " FROM submissions WHERE contest = ?1 AND entry = ?2) WHERE id = ?3",
            (contest_id, heirs.get(member, heirs[min(heirs)]), version),
        )
    for heir in {*heirs.values()}:
        db.execute(
            "INSERT OR IGNORE INTO versions_in_play SELECT contest, entry, id, id FROM submissions"
            f" {where} AND accepted ORDER BY id IS ? DESC, id DESC LIMIT 1",
            (contest_id, heir, in_play and in_play[0]),
        )
        db.execute(
            "INSERT OR REPLACE INTO extensions SELECT contest, ?3, max(until) FROM extensions"
            " WHERE contest = ?1 AND entry IN (?2, ?3) GROUP BY contest",
            (*place, heir),
        )
    db.execute(f"DELETE FROM extensions {where}", place)
