"""Changing an entry's nickname wherever it is stored: in its games, and in the tables that list it.

Results go by an entry's key, so none of them changes.
"""

import re
import sqlite3
import time
from collections.abc import Container, Iterable, Mapping
from typing import Any

import msgspec

from trio_arena.store.claims import Claims
from trio_arena.store.contests import FINALS, LADDER
from trio_arena.store.members import BadMember, Entry, all_entries
from trio_arena.store.structs import ContestSetup, to_json
from trio_arena.text import canonical_name

#: How the nickname of an erased entry begins.
ERASED = "(removed "

#: The ids of the ladders and of their finals, also those that were withdrawn.
CONTEST_LEAGUES = (
    f"SELECT id FROM contests WHERE kind = '{LADDER}'"
    f" OR kind = 'league' AND (key GLOB '{FINALS}*' OR key GLOB 'withdrawn-{FINALS}*')"
)


def erased_name(entry: int) -> str:
    return f"{ERASED}{entry})"


def names_in_use(db: sqlite3.Connection, but_for: Entry | None = None) -> list[str]:
    """Every nickname, and the name of every contest's baselines."""
    setups = db.execute("SELECT setup FROM contests WHERE kind = ?", (LADDER,))
    decoded = [msgspec.json.decode(setup, type=ContestSetup) for (setup,) in setups]
    others = [each.nickname for each in all_entries(db).values() if each != but_for]
    return [*others, *(name for setup in decoded for name in setup.baselines)]


def refuse_during_finals(db: sqlite3.Connection, claims: Claims) -> None:
    """Finals keep their entries' names and files for as long as they are being played."""
    query = "SELECT id, key FROM contests WHERE kind = ? AND finished"
    for contest_id, name in db.execute(query, (LADDER,)).fetchall():
        if claims.is_claimed(FINALS + contest_id):
            raise BadMember(f"the finals of {name} are being played; try again after them")


def seats_of(db: sqlite3.Connection, entry: Entry) -> set[tuple[int, int]]:
    """Each game that an entry played, by its number, with the entry's seat in it.

    That is in contests, and by hand or against visitors. A bot of the same name in a match or a
    league is someone else, as is a visitor who had the name before the entry took it.
    """
    forms = _forms(entry.nickname)
    rows = db.execute(
        "SELECT number, seat.key FROM game_players CROSS JOIN games USING (number)"
        " CROSS JOIN json_each(players) AS seat WHERE name IN (?1, ?2) AND seat.value IN (?3, ?4)"
        f" AND (league IN ({CONTEST_LEAGUES}) OR system NOT IN ('league', 'match')"
        " AND ended >= (SELECT named FROM entries WHERE entries.number = ?5))"
        " UNION SELECT number, seat FROM renamed_seats WHERE entry = ?5",
        (*map(canonical_name, forms), *forms, entry.number),
    )
    return set(rows)


def rename(db: sqlite3.Connection, entry: Entry, nickname: str) -> None:
    """Give `entry` a nickname that is known to be free."""
    names = dict(zip(_forms(entry.nickname), _forms(nickname), strict=True))
    seats = seats_of(db, entry)
    rename_in_games(db, {number for number, _ in seats}, names, seats)
    # From now on, neither the name nor the time tells these from a visitor's.
    db.executemany(
        "INSERT OR IGNORE INTO renamed_seats SELECT number, ?2, ?3 FROM games WHERE number = ?1"
        f" AND coalesce(league, '') NOT IN ({CONTEST_LEAGUES})",
        [(*each, entry.number) for each in seats],
    )
    for old, new in names.items():
        fields = ('"name":' + to_json(old), '"name":' + to_json(new))
        update = "UPDATE live_games SET record = replace(record, ?1, ?2) WHERE instr(record, ?1)"
        db.execute(update, fields)
    _rename_in_tables(db, entry, nickname)
    update = "UPDATE entries SET nickname = ?, named = ?, renames = renames + 1 WHERE number = ?"
    db.execute(update, (nickname, time.time(), entry.number))


def rename_in_games(
    db: sqlite3.Connection,
    numbers: Iterable[int],
    names: Mapping[str, str],
    only: Container[tuple[int, int]] | None = None,
) -> None:
    """`names` has the new name for each old one. `only` limits that to these games' seats."""
    # A forfeit is told as "forfeit: NAME: cause; NAME: cause", and in a note without its opening.
    anyone = "|".join(map(re.escape, names))
    named = re.compile(f"(^forfeit: |; |^(?!forfeit: ))({anyone})(?=[: ])")

    def retold(text: str) -> str:
        return named.sub(lambda found: found[1] + names[found[2]], text)

    for number in numbers:
        query = "SELECT players, reason, details FROM games WHERE number = ?"
        stored, reason, details = db.execute(query, (number,)).fetchone()
        old = msgspec.json.decode(stored)
        new = [
            names.get(name, name) if only is None or (number, seat) in only else name
            for seat, name in enumerate(old)
        ]
        if reason.startswith("forfeit: "):
            reason, facts = retold(reason), msgspec.json.decode(details or "{}")
            said = facts.get("notes", {}).get("forfeits", {})
            said.update({seat: retold(text) for seat, text in said.items()})
            details = details and to_json(facts)
        update = "UPDATE games SET players = ?, reason = ?, details = ? WHERE number = ?"
        db.execute(update, (to_json(new), reason, details, number))
        for statement, players in (
            ("DELETE FROM game_players WHERE name = ? AND number = ?", old),
            ("INSERT OR IGNORE INTO game_players VALUES (?, ?)", new),
        ):
            db.executemany(statement, [(canonical_name(name), number) for name in players])


def _forms(nickname: str) -> tuple[str, str]:
    """As a player, and as a bot that plays a visitor."""
    return nickname, f"{nickname} (bot)"


def _rename_in_tables(db: sqlite3.Connection, entry: Entry, nickname: str) -> None:
    def renamed(names: list[str]) -> list[str]:
        return [nickname if name == entry.nickname else name for name in names]

    rows = db.execute(
        f"SELECT id, setup, report FROM contests WHERE id IN ({CONTEST_LEAGUES})"
        " AND (instr(report, ?1) OR instr(setup, ?1))",
        (to_json(entry.nickname),),
    )
    for league, *stored in rows.fetchall():
        setup, report = map(msgspec.json.decode, stored)
        lines: list[dict[str, Any]] = [*setup.get("finalists", {}).values()]
        if report is not None:
            lines += [*report["standings"], *report.get("dropped", ())]
            for listed in ("leaders", "stopped_by"):
                report[listed] = renamed(report.get(listed, []))
            report["repeated"] = list(map(renamed, report.get("repeated", ())))
        for line in lines:
            if line["name"] == entry.nickname:
                line["name"] = nickname
                if "reason" in line and nickname.startswith(ERASED):
                    line["reason"] = "it failed"  # the old one may quote the bot
        # Those who keep a copy of a table know by `updated` that it has changed.
        update = "UPDATE contests SET setup = ?, report = ?, updated = updated + 0.001 WHERE id = ?"
        db.execute(update, (to_json(setup), to_json(report), league))
