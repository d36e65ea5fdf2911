"""The steps of the migration to format 3 that rewrite stored JSON.

They are the only code that knows the shapes of formats 1 and 2, and they work on plain JSON values,
so that later changes to our classes cannot alter them.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from trio_arena.engine.game import RuleError
from trio_arena.engine.session import replay
from trio_arena.games.catalog import CATALOG

_FORMAT_1_GAMES = (
    "tictactoe", "battleships-p2p", "battleships-rooms", "battleships-classic", "warfare", "relay",
)  # fmt: skip
# A game for two told of a forfeit only by one of these reasons, or by one that began "forfeit: ".
_FORFEITS = (
    "left", "absent", "timeout", "forfeit", "resigned", "illegal move", "no answer",
    "spoke out of turn",
)  # fmt: skip


def _dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _result(old: dict[str, Any], seats: int = 2) -> dict[str, Any]:
    """A result with all its fields, which names the loser of two if that seat forfeited."""
    winner, reason = old["winner"], old.get("reason", "played")
    forfeited = old.get("forfeited", [])
    said = old.get("forfeit") or reason in _FORFEITS or reason.startswith("forfeit: ")
    if said and not forfeited and seats == 2 and winner is not None:
        forfeited = [1 - winner]
    return {
        "winner": winner,
        "reason": "move limit" if old.get("move_limit") else reason,
        "aborted": old.get("aborted", False),
        "scores": old.get("scores"),
        "forfeited": forfeited,
    }


def _name_origins(db: sqlite3.Connection) -> None:
    """Format 1 had only a game's name to go by, which a user's own game could share."""
    query = "SELECT number, game, moves FROM games WHERE rules IS NULL AND system IN (?, ?)"
    impostors = []
    for number, game, moves in db.execute(query, ("custom", "league")):
        try:
            if game in _FORMAT_1_GAMES:
                replay(CATALOG[game].new, json.loads(moves))
        except RuleError:
            impostors.append((number,))
    db.executemany("UPDATE games SET rules = 'own:' WHERE number = ?", impostors)
    db.execute(
        f"UPDATE games SET rules = CASE WHEN game IN {_FORMAT_1_GAMES} THEN game ELSE 'own:' END"
        " WHERE rules IS NULL"
    )


def _list_forfeits(db: sqlite3.Connection) -> None:
    rows = db.execute(
        "SELECT number, winner, reason, details FROM games WHERE json_array_length(players) = 2"
        f" AND winner IS NOT NULL AND (reason IN {_FORFEITS} OR reason LIKE 'forfeit: %')"
    )
    for number, winner, reason, stored in rows.fetchall():
        details = {"forfeited": [1 - winner], **json.loads(stored or "{}")}
        if reason.startswith("forfeit: "):
            said = {str(1 - winner): reason.removeprefix("forfeit: ")}
            details.setdefault("notes", {}).setdefault("forfeits", said)
        db.execute("UPDATE games SET details = ? WHERE number = ?", (_dump(details), number))


def _rename_live_keys(db: sqlite3.Connection) -> None:
    query = (
        "SELECT id, record, (SELECT count(*) FROM live_moves WHERE game_id = id) FROM live_games"
    )
    for game_id, stored, move_count in db.execute(query).fetchall():
        game = json.loads(stored)
        game["game_options"], game["options"] = game.get("options", {}), game.pop("terms")
        game["options"]["match_key"] = game["options"].pop("word")
        game["origin"], game["moves"] = game.pop("rules", None) or game["game"], []
        game["seed"] = game.get("seed") and int(game["seed"])
        game["result"] = game["result"] and _result(game["result"], len(game["players"]))
        for player in game["players"]:
            player["token_hash"] = player.pop("ticket")
        header = _dump([game, move_count])
        db.execute("UPDATE live_games SET record = ? WHERE id = ?", (header, game_id))


def _unify_results(db: sqlite3.Connection) -> None:
    query = (
        "SELECT r.rowid, kind, result FROM contest_results AS r JOIN contests ON id = contest_id"
    )
    for row, kind, stored in db.execute(query).fetchall():
        new = old = json.loads(stored)
        if kind == "league":
            new = [_result(old), old.get("fingerprint"), old.get("move_count", 0)]
        elif "result" in old:
            new = {**old, "result": _result(old["result"])}
        db.execute("UPDATE contest_results SET result = ? WHERE rowid = ?", (_dump(new), row))
    query = "SELECT id, kind, setup, report FROM contests"
    for contest, kind, *stored in db.execute(query).fetchall():
        setup, report = map(json.loads, stored)
        if kind == "league":
            setup |= {"seeded_ties": setup.get("seeded_ties", False), "aliases": None}
        elif kind == "tournament":
            setup["token_hashes"] = setup.pop("tickets")
        if report and "leaders" not in report:
            firsts = [each["name"] for each in report["standings"] if each["rank"] == 1]
            report["leaders"] = firsts if report["games_played"] else []
        row = (_dump(setup), _dump(report), contest)
        db.execute("UPDATE contests SET setup = ?, report = ? WHERE id = ?", row)


def _name_contests(db: sqlite3.Connection) -> None:
    """A contest was known by its file's path. Where two files had one name, both are numbered."""
    rows = db.execute(
        "SELECT id, key, report, EXISTS (SELECT 1 FROM submissions WHERE contest = contests.id)"
        " FROM contests WHERE kind = 'ladder' ORDER BY number"
    ).fetchall()
    used = Counter(PureWindowsPath(path).stem for _, path, _, in_use in rows if in_use)
    seen = Counter[str]()
    for contest, path, stored, in_use in rows:
        name = PureWindowsPath(path).stem  # which knows both kinds of slash
        seen[name] += 1
        if used[name] > 1 or not (in_use or (seen[name] == 1 and not used[name])):
            name += f"-{seen[name]}"
        setup = _dump({"game": (json.loads(stored) or {}).get("game")})
        db.execute("UPDATE contests SET key = ?, setup = ? WHERE id = ?", (name, setup, contest))


def _key_entrants(db: sqlite3.Connection) -> None:
    """A contest's results went by names, which a member and a baseline could share."""
    rows = db.execute(
        "SELECT contest, name, version, members.number FROM submissions"
        " JOIN members ON members.number = member"
    )
    entries = {(contest, name, version): number for contest, name, version, number in rows}

    def key_of(contest: str, name: str, version: str) -> str:
        number = entries.get((contest, name, version))
        return f"bot {name}" if number is None else f"entry {number}"

    db.create_function("key_of", 3, key_of)
    db.execute("UPDATE ladder_ratings SET name = key_of(contest, name, version)")
    results = db.execute("SELECT * FROM ladder_results").fetchall()
    db.execute("DELETE FROM ladder_results")
    for contest, terms, seated, games, times in results:
        keys = [(key_of(contest, *each), each[1]) for each in json.loads(seated)]
        row = (contest, terms, _dump(keys), _dump(list(map(_result, json.loads(games)))), times)
        db.execute("INSERT INTO ladder_results VALUES (?, ?, ?, ?, ?)", row)
    query = "SELECT id, substr(key, 8) FROM contests WHERE kind = 'league' AND key GLOB 'finals-*'"
    for finals, contest in db.execute(query).fetchall():
        terms = {each[1] for each in results if each[0] == contest}
        _key_finals(db, finals, terms.pop() if len(terms) == 1 else "", partial(key_of, contest))


def _key_finals(
    db: sqlite3.Connection, finals: str, terms: str, key_of: Callable[[str, str], str]
) -> None:
    """Put who sat where in the place of each pairing's hash.

    A result was stored together with its game, and only the oldest games are ever pruned, so
    counted from the newest they are in step. Where a table was played twice, the newer run counts.
    The results of the older one are deleted, as are those of a table that has no game left.
    """
    games = db.execute(
        "SELECT number, players, details FROM games WHERE league = ? ORDER BY number DESC",
        (finals,),
    ).fetchall()
    query = "SELECT key FROM contest_results WHERE contest_id = ? ORDER BY rowid DESC"
    keys = db.execute(query, (finals,)).fetchall()
    newest: dict[str, str] = {}
    for (key,), (game, players, details) in zip(keys, games, strict=False):
        versions = json.loads(details)["notes"]["versions"]
        seats = [
            (key_of(*seat), seat[1]) for seat in zip(json.loads(players), versions, strict=True)
        ]
        pairing, _, number = key.partition("/")
        first = int(number) % len(seats)
        if newest.setdefault(_dump(seats[first:] + seats[:first]), pairing) != pairing:
            db.execute("UPDATE games SET league = NULL WHERE number = ?", (game,))
    db.executemany(
        "UPDATE contest_results SET key = ?3 || substr(key, length(?2) + 1)"
        " WHERE contest_id = ?1 AND key > ?2 AND key < ?2 || '0'",
        [(finals, pairing, seated) for seated, pairing in newest.items()],
    )
    db.execute("DELETE FROM contest_results WHERE contest_id = ? AND key NOT LIKE '[%'", (finals,))
    query = "SELECT setup, report, finished FROM contests WHERE id = ?"
    setup, report, finished = db.execute(query, (finals,)).fetchone()
    new = {"seed": json.loads(setup)["seed"], "terms": terms}
    if finished:
        table = json.loads(report)
        lines = [{"name": s["name"], "version": s["version"]} for s in table["standings"]]
        new["finalists"] = {key_of(each["name"], each["version"]): each for each in lines}
        sat = {(key, each["version"]) for key, each in new["finalists"].items()}
        tables = sum(sat >= set(map(tuple, json.loads(seated))) for seated in newest)
        new["games_per_table"] = table["games_planned"] // max(tables, 1)
    db.execute("UPDATE contests SET setup = ? WHERE id = ?", (_dump(new), finals))


STEPS = (
    _name_origins,
    _list_forfeits,
    _rename_live_keys,
    _unify_results,
    _name_contests,
    _key_entrants,
)
